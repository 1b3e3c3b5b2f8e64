"""The environment variables that point programs at the sandbox's proxy."""

import json
import os
from contextlib import suppress
from pathlib import Path

from remind.sandbox.network.proxy import LOOPBACK_HOSTS

# Node 22 would warn about NODE_USE_ENV_PROXY in every process. The option that disables a single
# warning is no use, because Node 18 refuses to start with it.
NODE_PRELOAD = """\
const emit = process.emit;
process.emit = function (event, warning) {
  const isProxyWarning = event === "warning" && warning && warning.code === "UNDICI-EHPA";
  return isProxyWarning ? false : emit.apply(this, arguments);
};
"""


def proxy_variables(port: int, tmp: Path) -> dict[str, str]:
    """Return the variables for a proxy on this loopback port. They need a file in `tmp`."""
    preload = tmp / ".node-preload.cjs"
    with suppress(OSError), preload.open("x", encoding="ascii") as file:
        file.write(NODE_PRELOAD)
    node = f"--require={json.dumps(str(preload), ensure_ascii=False)}"
    url, bypass = f"http://127.0.0.1:{port}", ",".join(LOOPBACK_HOSTS)
    standard = {"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": bypass}
    java = " ".join(
        f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={port}"
        for scheme in ("http", "https")
    )
    return {
        **standard,
        **{name.upper(): value for name, value in standard.items()},
        # These override a proxy in the tool's own config, which the sandbox could not reach.
        **dict.fromkeys(("npm_config_proxy", "npm_config_https_proxy", "CARGO_HTTP_PROXY"), url),
        # These tools ignore the standard variables.
        **dict.fromkeys(("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"), url),
        **{name: _extended(name, java) for name in ("GRADLE_OPTS", "MAVEN_OPTS")},
        "NODE_USE_ENV_PROXY": "1",
        # A full disk may have had no room for the file.
        "NODE_OPTIONS": _extended("NODE_OPTIONS", node if preload.exists() else ""),
    }


def _extended(variable: str, options: str) -> str:
    return f"{os.getenv(variable, '')} {options}".strip()
