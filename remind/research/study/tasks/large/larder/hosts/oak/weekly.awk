$9 == 200 { visits[$7]++ }
END { for (path in visits) print visits[path], path | "sort -rn" }
