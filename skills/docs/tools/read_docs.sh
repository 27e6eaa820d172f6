#!/bin/sh
# Prints a page as text. The cage holds it to the manifest's hosts, redirects too.
export LC_ALL=C
part_bytes=11800

stop() {
    printf '%s\n' "$1" >&2
    exit 1
}

# Each record is a tag and the text after it. A page that has a <main> is cut down to that.
html_to_text() {
    awk 'BEGIN { RS = "<" }
    function put(text) { piece[++pieces] = text }
    function decoded(text) {
        gsub(/&(nbsp|#160);/, " ", text); gsub(/&(lt|#60|#x3[Cc]);/, "<", text); gsub(/&(gt|#62|#x3[Ee]);/, ">", text)
        gsub(/&([lr]dquo|quot|#34|#x22);/, "\"", text); gsub(/&([lr]squo|apos|#0?39|#x27);/, "\047", text)
        gsub(/&[mn]dash;/, "-", text); gsub(/&(amp|#38|#x26);/, "\\&", text)
        return text
    }
    NR == 1 { next }
    raw != "" && index(tolower(substr($0, 1, 8)), raw) != 1 { next }
    in_comment || /^!--/ {
        in_comment = !index($0, "-->")
        if (!in_comment && !hidden) put(decoded(substr($0, index($0, "-->") + 3)))
        next
    }
    {
        match($0, /^[^>"]*("[^"]*"[^>"]*)*>/) || match($0, /^[^>]*>/)
        is_empty = substr($0, RLENGTH - 1, 1) == "/"
        text = substr($0, RLENGTH + 1)
        match($0, /^\/?[A-Za-z0-9-]*/)
        tag = tolower(substr($0, 1, RLENGTH))
        raw = tag ~ /^(script|style)$/ ? "/" tag : ""
        if (tag ~ /^(nav|footer|svg|button|noscript|template)$/ && !is_empty) hidden++
        if (tag ~ /^\/(nav|footer|svg|button|noscript|template)$/ && hidden) hidden--
        if (tag == "main" && !first) first = pieces + 1
        if (tag == "/main") last = pieces
        if (hidden || raw != "") next
        if (tag ~ /^\/?pre$/) in_pre = tag == "pre"
        if (tag ~ /^h[1-6]$/) put("\n\n" substr("######", 1, substr(tag, 2) + 0) " ")
        else if (tag == "li") put("\n- ")
        else if (tag ~ /^\/t[dh]$/) put(" | ")
        else if (tag ~ /^(\/?(p|pre|table|ul|ol|dl|title|blockquote)|\/h[1-6]|br|div|tr|dt|dd)$/) put("\n")
        if (!in_pre) gsub(/[ \t\r\n]+/, " ", text)
        put(decoded(text))
    }
    END { for (at = first ? first : 1; at <= (last ? last : pieces); at++) printf "%s", piece[at] }' | sed 's/[[:space:]]*$//' | cat -s
}

# The last line is curl's own, and an error comes before it. `head` bounds a page that does not state its size.
page=$(curl -qsS --globoff --location --max-redirs 5 --proto =https --proto-redir =https --max-time 25 --compressed \
    --write-out '\n%{http_connect} %{http_code} %{exitcode} %{content_type}' --url "$T_URL" | head -c 16000000 | tr -d '\000')
ending=$(printf '%s' "$page" | tail -n 1 | cut -c 1-200)

case $ending in
'403 '*) stop "$T_URL is not on, or leads away from, the documentation hosts that this tool may reach." ;;
'200 200 0 text/html'* | '200 200 0 application/xhtml'*) text=$(printf '%s' "$page" | sed '$d' | html_to_text) ;;
'200 200 0 text/'* | '200 200 0 application/json'*) text=$(printf '%s' "$page" | sed '$d') ;;
'200 200 0 '*) stop "$T_URL is not a page of text, but ${ending#200 200 0 }." ;;
'200 '[45]??' '*) stop "$T_URL answered with status $(echo "$ending" | cut -d ' ' -f 2)." ;;
*) stop "$T_URL could not be fetched whole." ;;
esac

parts=$(((${#text} + part_bytes - 1) / part_bytes))
[ "$T_PART" -le "$parts" ] || stop "The text of $T_URL has no part $T_PART: it has $parts."
# A cut may fall inside a character, whose remains iconv drops.
printf '%s\n' "$text" | tail -c "+$(((T_PART - 1) * part_bytes + 1))" | head -c "$part_bytes" | iconv -c -f UTF-8 -t UTF-8 2>/dev/null
[ "$parts" = 1 ] || printf '\n[Part %s of %s]\n' "$T_PART" "$parts"
