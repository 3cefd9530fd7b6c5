/usr/lib/waitlist/waitlist completions fish | source
