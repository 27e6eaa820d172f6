# shellcheck shell=sh
# Deletes, and counts what that frees. Needs common.sh.

# delete_paths [TEST…]: deletes whatever passes these tests of find, in or below the paths on its input, which end in NUL.
# Prints the number of files and the bytes that came free, so not those of a file that has another name elsewhere.
# Fails if something could not be deleted, unless it had vanished meanwhile.
delete_paths() {
    # shellcheck disable=SC2016 # for the inner shell; -links makes find look at a file before it is gone
    tests=$* xargs -0r sh -fc 'find "$@" -xdev $tests -links +0 -delete -printf "%y %b %n\n"' sh 2>&1 | awk '
        /^. [0-9]+ [0-9]+$/ { files += $1 != "d"; if ($1 == "d" || $3 == 1) blocks += $2; next }
        !/: No such file or directory$/ && ++errors <= 10 { print >"/dev/stderr" }
        END { printf "%d %.0f\n", files, blocks * 512; exit errors > 0 }'
}
