"""The dark and light themes. Widgets refer to theme variables, never to literal colours."""

from textual.theme import Theme

DARK = Theme(
    name="remind-dark",
    dark=True,
    primary="#82aaff",
    secondary="#6fd3c7",
    accent="#c7a0f5",
    success="#8fd694",
    warning="#f2c078",
    error="#f2818c",
    foreground="#d9deeb",
    background="#14161f",
    surface="#1b1e2a",
    panel="#262a3b",
    variables={
        "border": "#82aaff",
        "border-blurred": "#343a52",
        "footer-background": "#14161f",
        "footer-key-foreground": "#82aaff",
        "footer-description-foreground": "#8d94ab",
        "block-cursor-background": "#33406b",
        "block-cursor-foreground": "#eef1f8",
        "block-cursor-blurred-background": "#262a3b",
        "block-cursor-text-style": "none",
        "input-selection-background": "#33406b",
        "screen-selection-background": "#33406b",
        "scrollbar": "#343a52",
        "scrollbar-background": "#14161f",
    },
)

LIGHT = Theme(
    name="remind-light",
    dark=False,
    primary="#2f5bc4",
    secondary="#0f766e",
    accent="#7a3fc0",
    success="#237a3b",
    warning="#9a5b00",
    error="#bf2e3f",
    foreground="#262a36",
    background="#fbfaf7",
    surface="#f2f0ea",
    panel="#e5e2d9",
    variables={
        "border": "#2f5bc4",
        "border-blurred": "#cfccc2",
        "footer-background": "#fbfaf7",
        "footer-key-foreground": "#2f5bc4",
        "footer-description-foreground": "#666b7a",
        "block-cursor-background": "#cfdaf5",
        "block-cursor-foreground": "#1a1d27",
        "block-cursor-blurred-background": "#e5e2d9",
        "block-cursor-text-style": "none",
        "input-selection-background": "#cfdaf5",
        "screen-selection-background": "#cfdaf5",
        "scrollbar": "#cfccc2",
        "scrollbar-background": "#fbfaf7",
    },
)

THEMES = {"dark": DARK, "light": LIGHT}
"""The themes by their value of the `app.theme` setting."""
