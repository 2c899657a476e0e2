# Joins the stamps, the files' times and their owners, and prints a line for each package.
# No single quote may stand in here, and brackets must balance.

function kind(path) { @KINDS@ return "content"; }

function after(fields,  text) { text = $0; while (fields--) sub(/^[^ ]* /, "", text); return text; }

# Under relatime only the first read since a file's change is sure to show.
function state(read, changed,  i) {
    if (read >= stamp[stamps]) return "unseen";
    # What was installed between two runs of rpmbuild was there only for the later one.
    for (i = 1; i < stamps - 1 && stamp[i] < changed; i++) continue;
    if (read >= stamp[i]) return "opened";
    return read > changed || read >= stamp[1] ? "unseen" : "";
}

# Keeps the three most telling paths: programs, then headers, and the shortest of each.
function add(name, group, path,  key, i, rank, other) {
    key = name SUBSEP group;
    count[key]++;
    total++;
    rank = length(path) + (path ~ "/s?bin/" ? 0 : path ~ "/include/" ? 10000 : 20000);
    for (i = 1; i <= 3 && path != ""; i++) if (best[key, i] == "" || rank < ranks[key, i]) {
        other = best[key, i]; best[key, i] = path; path = other;
        other = ranks[key, i]; ranks[key, i] = rank; rank = other;
    }
}

# mock may join half a line with rpm's own output, so each is written whole.
function say(words) { print "@MARKER@ " words " ;"; fflush(); }

function give_up(why) { say("problem " why); exit; }

FILENAME == "stamps" {
    for (i = ++stamps; i > 1 && stamp[i - 1] > $1 + 0; i--) stamp[i] = stamp[i - 1];
    stamp[i] = $1 + 0;
    next;
}

FILENAME == "status" {
    path = after(6);
    if (path == "/.") whole = 1;
    if ($6 !~ /^[-l]/) next;
    if ((how = state($1 + 0, $2 + 0)) != "") {
        touched[path] = how;
        inode[path] = $3 " " $4;
        if ($6 ~ /^l/) print path > "links";
    } else if ($5 > 0 && $6 ~ /^-r..r..r/ && path !~ "^/(etc|run|proc|sys|dev|var/(cache|lib|log))/")
        unread[path] = $3 " " int($2 / 60);
    next;
}

/^[0-9]+ [^ ]+$/ { transaction = $1; name = $2; packages += name != "gpg-pubkey"; used = 0; next; }

$0 in touched {
    used = used || kind($0) == "content";
    if ((name, $0) in known) next;
    known[name, $0] = 1;
    owner[++files] = name;
    file[files] = $0;
    if (inode[$0] in first && first[inode[$0]] != name) shared[inode[$0]] = 1;
    first[inode[$0]] = name;
    next;
}

# A layer of an image holds whole transactions, and is unpacked at one time. So there is a canary for each
# transaction, device and minute of change. It is the file whose reading misleads a later build here least,
# and none of the settings and state that a container's host mounts into it.
$0 in unread {
    key = transaction " " unread[$0];
    rank = 1 + 2 * used + ($0 ~ "/share/(doc|licenses|man)/");
    if (rank > fitness[key]) { fitness[key] = rank; canary[key] = $0; }
}

END {
    if (!whole) give_up("unfinished");
    for (key in canary) { print canary[key] > "canaries"; canaries++; }
    close("canaries");
    system("xargs -d \"\\n\" head -c 1 <canaries >/dev/null");
    while (("xargs -d \"\\n\" stat -c \"%.9X %.9Z\" <canaries" | getline) > 0) alive += $1 + 0 >= stamp[stamps];
    if (!alive) give_up("no-times");
    if (alive < canaries) give_up("some-times");

    # Looking through a link marks the link as read. That is mere listing unless its target was read too.
    close("links");
    while (("xargs -d \"\\n\" stat -L -c \"%.9X %.9Z %A %n\" <links" | getline) > 0)
        if ($3 ~ /^-/ && state($1 + 0, $2 + 0) == "") looked_at[after(3)] = 1;

    for (i = 1; i <= files; i++) {
        path = file[i];
        if (!(owner[i] in listed)) { listed[owner[i]] = 1; names[++lines] = owner[i]; }
        how = inode[path] in shared ? "unseen" : touched[path];
        add(owner[i], how " " (path in looked_at ? "listed" : kind(path)), path);
    }
    groups = split("@GROUPS@", group, ",");
    say("head");
    for (i = 1; i <= lines; i++) {
        line = "package " names[i];
        for (j = 1; j <= groups; j++) if ((key = names[i] SUBSEP group[j]) in count) {
            line = line " " group[j] " " count[key];
            for (k = 1; k <= 3 && (path = best[key, k]) != ""; k++) {
                gsub(/[^!-~]|[<>;]/, "?", path);
                line = line " " path;
            }
        }
        say(line);
    }
    say("end " packages " " (lines + 0) " " (total + 0));
}
