# The program writes its own completions. A package for another architecture cannot run it to ask.
eval "$(/usr/lib/waitlist/waitlist completions bash)"
