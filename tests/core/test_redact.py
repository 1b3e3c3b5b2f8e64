import pytest

from remind.core.redact import redact

SECRET = "madeUp0123456789abcdefgh"


@pytest.mark.parametrize(
    "text",
    [
        "API_TOKEN={} ./deploy.sh",
        "export DB_PASSWORD='a {} b'",
        "AWS_SECRET_ACCESS_KEY={}",
        "postgres://u:{}@db.invalid/x",
        "https://example.invalid/?api_key={}&page=2",
        "curl -H 'Authorization: Bearer {}'",
        "curl -u me:{} example.invalid",
        "login --password {}",
        "mysql -u me -p{}",
        '{{"client_secret": "{}"}}',
        "token: {}",
        "key sk-ant-{} was refused",
        "ghp_{}",
        "eyJhbGciOiJub25l.{}.x",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
    ],
)
def test_a_secret_is_masked(text):
    masked = redact(text.format(SECRET))
    assert SECRET not in masked
    assert "[redacted]" in masked


@pytest.mark.parametrize(
    "text",
    [
        "commit 0123456789abcdef0123456789abcdef01234567",
        "API_TOKEN=$TOKEN ./deploy.sh",
        "syntax error near unexpected token `&&'",
        "token = lexer.next()",
        "max_tokens=4096",
        "pip install scikit-learn task-runner-for-everything-2",
        "http://localhost:8080/a@b",
    ],
)
def test_text_that_is_not_a_secret_is_kept(text):
    assert redact(text) == text
