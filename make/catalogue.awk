# Indexes the built-in definitions. The arguments are all the embedded files, in their order.
# A line has an operator's name as name_compare sees it, and then its entry for ops/definition/catalogue.c.
BEGIN {
    for (i = 1; i < ARGC; i++)
        place[ARGV[i]] = i - 1
}

FILENAME ~ /^src\/ops\/library\// && /^def [A-Z]/ {
    name = own = substr($2, 1, index($2, "(") - 1)
    if (match(own, /^(Bench|Ir)[A-Z]/))
        name = tolower(substr(own, 1, RLENGTH - 1)) "." substr(own, RLENGTH)
    key = tolower(name)
    gsub(/_/, "", key)
    printf "%s {\"%s\", \"%s\", %d},\n", key, name, own, place[FILENAME]
}
