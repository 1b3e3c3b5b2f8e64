#!/bin/sh
three_weeks=1814400
for file in /etc/larder/certificates/*.pem; do
    openssl x509 -checkend "$three_weeks" -noout -in "$file" >/dev/null ||
        sh hosts/hazel/page.sh "$(basename "$file") expires soon"
done
