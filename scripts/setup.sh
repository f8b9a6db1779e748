# shellcheck shell=sh
# Sourced by the other scripts, from the repository's root: makes sure of all that they need.

for program in cargo git cc; do
    if ! command -v "$program" >/dev/null 2>&1; then
        echo "error: $program is not installed; Umpire builds with Rust, git and a C compiler" >&2
        exit 2
    fi
done

PATH=$PATH:/usr/sbin:/usr/local/bin:${HOME:-}/.local/bin
export PATH

# Usage: provide PROGRAM VARIABLE VALUE INSTALLER, where the variable may name the program.
provide() {
    if command -v "${3:-$1}" >/dev/null 2>&1; then return; fi
    if [ -n "$3" ]; then
        echo "error: $2 is $3, which is not a program" >&2
        exit 2
    fi
    if [ -w /usr/local/bin ]; then folder=/usr/local/bin; else folder=$HOME/.local/bin; fi
    echo "Installing $1." >&2
    "$4" "$folder"
}

provide nats-server NATS_SERVER "${NATS_SERVER:-}" scripts/install-nats
