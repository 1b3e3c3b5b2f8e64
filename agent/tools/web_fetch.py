"""The `web_fetch` tool: get a web page as Markdown, within the user's host grants."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urljoin

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.core.encoding import decode
from remind.core.errors import RemindError, UsageError
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.network.proxy import Refusal

if TYPE_CHECKING:
    from remind.sandbox.network.download import Page

MAX_CHARACTERS = 30_000
MAX_ERROR_CHARACTERS = 1_000
TEXT_TYPES = re.compile(r"^text/|json|xml|yaml|toml|script|x-sh")
OMITTED_ELEMENTS = "script, style, template, svg, nav, img[src^='data:']"


@dataclass(frozen=True)
class WebFetchInput:
    url: str
    offset: Annotated[int, Meta(ge=0, description="First character, to continue a long page")] = 0


class WebFetch(Tool[WebFetchInput]):
    name = "web_fetch"
    description = "Get a web page as Markdown. The user is asked before a new host is contacted."
    input_type = WebFetchInput
    kind = "read"

    def summarise(self, input: WebFetchInput) -> str:
        return f"fetch {input.url}"

    def judge(self, input: WebFetchInput, context: ToolContext) -> Verdict:
        return Verdict(read_only=True)  # Each connection is judged when it is made.

    def run(self, input: WebFetchInput, context: ToolContext) -> Outcome:
        from remind.sandbox.network.download import Download  # Its HTTP client is slow to import.

        if not input.url.lower().startswith(("http://", "https://")):
            raise UsageError("The URL must begin with https:// or http://.")
        download = Download(input.url, context.shell.grants, _allows_any_host(context))
        try:
            page = download.run(context.stop)
        except Refusal as refusal:
            return Outcome(str(refusal), ending="refused")
        if page is None:
            return Outcome("The user interrupted.", ending="interrupted")
        response, text = page.response, _to_text(page)
        if not response.is_success:
            status = f"{response.url} answered {response.status_code} {response.reason_phrase}."
            return Outcome(f"{text[:MAX_ERROR_CHARACTERS]}\n{status}".strip(), exit_code=1)
        source = f"[Redirected to {response.url}]\n" if response.url != input.url else ""
        return Outcome(source + _excerpt(text, input.offset, page.truncated), exit_code=0)


def _allows_any_host(context: ToolContext) -> bool:
    """Return whether the user has allowed the whole network. Lacking a sandbox does not."""
    if context.shell.confined:
        return context.shell.network
    return context.settings.network or context.policy.mode == "all"


def _to_text(page: "Page") -> str:
    response = page.response
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if "html" in media_type:
        return _html_to_markdown(page.body, response.charset_encoding, str(response.url))
    if not TEXT_TYPES.search(media_type) and (b"\0" in page.body or page.body.startswith(b"%PDF")):
        raise RemindError(f"{response.url} is not text ({media_type}). Download it with bash.")
    if response.charset_encoding:
        return page.body.decode(response.encoding or "utf-8", "replace")
    return decode(page.body).text


def _html_to_markdown(html: bytes, encoding: str | None, url: str) -> str:
    from bs4 import BeautifulSoup, UnusualUsageWarning
    from markdownify import MarkdownConverter

    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        document = BeautifulSoup(html, "html.parser", from_encoding=encoding)
    for element in document.select(OMITTED_ELEMENTS):
        element.extract()
    for link in document.select("a[href]"):
        with suppress(ValueError):  # A malformed link is left as it is.
            link["href"] = urljoin(url, str(link["href"]))
    converter = MarkdownConverter(heading_style="ATX", escape_underscores=False)
    try:
        return str(converter.convert_soup(document)).strip()
    except RecursionError:  # Unclosed tags can nest without limit.
        return document.get_text()


def _excerpt(text: str, offset: int, truncated: bool) -> str:
    end = offset + MAX_CHARACTERS
    if end < len(text):
        return f"{text[offset:end]}\n[The page has {len(text)} characters. Next offset: {end}.]"
    if offset and offset >= len(text):
        raise UsageError(f"The page has only {len(text)} characters.")
    return text[offset:] + ("\n[The rest was too large to download.]" if truncated else "")


TOOL = WebFetch()
