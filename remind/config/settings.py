"""Every setting and its default. `config.example.toml` explains each."""

from dataclasses import dataclass, field
from typing import Literal

Approve = Literal["ask", "auto", "all"]


@dataclass(frozen=True)
class AgentSettings:
    model: str = "claude-sonnet-5-6"
    provider: str = "anthropic"
    base_url: str = ""
    effort: Literal["", "low", "medium", "high", "xhigh", "max"] = ""
    context_tokens: int = 0
    max_steps: int = 200
    max_cost: float = 0.0
    plan: bool = False
    home_files: bool = True


@dataclass(frozen=True)
class MemorySettings:
    agent: bool = True
    gate: bool = True
    model: str = ""
    provider: str = ""
    base_url: str = ""
    schedule: Literal["concurrent", "blocking"] = "concurrent"
    budget_share: float = 0.25
    max_cost: float = 0.0


@dataclass(frozen=True)
class SandboxSettings:
    approve: Approve = "auto"
    allow: tuple[str, ...] = ()
    confine: bool = True
    network: bool = False
    hosts: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    outside: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    timeout: int = 120


@dataclass(frozen=True)
class AppSettings:
    theme: Literal["dark", "light"] = "dark"
    countdown: int = 15
    bell: bool = True


@dataclass(frozen=True)
class HookSettings:
    confirm: bool = False
    memory_agent: bool = False


@dataclass(frozen=True)
class McpServer:
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    sse: bool = False
    cwd: str = ""


@dataclass(frozen=True)
class AnthropicSettings:
    workspace_id: str = ""


@dataclass(frozen=True)
class ModelSettings:
    """One model's context size, and its prices in dollars per million tokens."""

    context_tokens: int = 0
    input_price: float | None = None
    output_price: float | None = None
    cache_read_price: float | None = None


@dataclass(frozen=True)
class Settings:
    agent: AgentSettings = AgentSettings()
    memory: MemorySettings = MemorySettings()
    sandbox: SandboxSettings = SandboxSettings()
    app: AppSettings = AppSettings()
    hooks: HookSettings = HookSettings()
    anthropic: AnthropicSettings = AnthropicSettings()
    mcp: dict[str, McpServer] = field(default_factory=dict)
    models: dict[str, ModelSettings] = field(default_factory=dict)
    headers: dict[str, dict[str, str]] = field(default_factory=dict)  # By host.
