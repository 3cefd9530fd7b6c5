#compdef waitlist
# The program's script replaces this function, which then hands the first call over to it.
eval "$(/usr/lib/waitlist/waitlist completions zsh)"
_waitlist "$@"
