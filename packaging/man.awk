# Fills in the man page's template from the program's own help, so that the two cannot disagree.
#     awk -v tenon=PROGRAM -v out=tenon.1 -f man.awk tenon.1.in

# Puts the lines that the program prints in `lines`, and returns their count.
function ask(words, lines,    command, count, line) {
    command = "'" tenon "' " words
    while ((command | getline line) > 0)
        lines[++count] = line
    if (close(command) != 0 || !count) {
        print command " failed" > "/dev/stderr"
        exit 1
    }
    return count
}

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function put(text) {
    print text > out
}

# A line such as "  --out FILE   write the results". A value's name starts with a capital.
function put_option(line,    words, term) {
    split(line, words, " ")
    term = "\\fB" roff(words[1]) "\\fR"
    sub(/^ +[^ ]+ +/, "", line)
    if (line ~ /^[A-Z]/) {
        term = term " \\fI" roff(words[2]) "\\fR"
        sub(/^[^ ]+ +/, "", line)
    }
    put(".TP\n" term "\n" roff(line))
}

function put_command(name,    lines, count, i, line) {
    count = ask(name " --help", lines)
    for (i = 1; i <= count; i++) {
        line = lines[i]
        if (sub(/^Usage: /, "", line))
            put(".SS " roff(line))
        else if (line ~ /^  --/)
            put_option(line)
        else if (line ~ /^  /)
            put(".EX\n" roff(line) "\n.EE")
        else if (line != "" && line != "Options:")
            put((lines[i - 2] ~ /^Usage: / ? "" : ".PP\n") roff(line))
    }
}

$0 == "@COMMANDS@" {
    count = ask("--help", overview)
    for (i = 1; i <= count; i++)
        if (overview[i] ~ /^  [a-z]/ && split(overview[i], words, " "))
            put_command(words[1])
    next
}

/@VERSION@/ {
    ask("--version", version)
    sub(/@VERSION@/, version[1])
}

{ put($0) }
