BEGIN { print "<!doctype html><meta charset=utf-8>" }
{ gsub(/&/, "\\&amp;"); gsub(/</, "\\&lt;") }
sub(/^#+ /, "") { print "<h1>" $0 "</h1>"; next }
!NF { print "<p>"; next }
{ print }
