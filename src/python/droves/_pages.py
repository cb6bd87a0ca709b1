"""The frame of a report: one page that needs nothing else."""

from html import escape

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 1080px; margin: 28px auto; padding: 0 16px; overflow-wrap: anywhere; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 12px; }
figure { margin: 0; padding: 12px 14px; border: 1px solid #8885; border-radius: 10px; }
strong { display: block; font-size: 32px; color: #3b78e0; }
text { fill: #888; font-size: 11px; text-anchor: end; dominant-baseline: middle; }
path { fill: none; stroke: #8885; }
polyline { fill: none; stroke: #3b78e0; stroke-width: 1.5; }
.measured { stroke: #888; stroke-width: 3; opacity: 0.6; }
.before { stroke: #e08a3b; stroke-width: 1; }
td, th { padding: 2px 14px 2px 0; text-align: left; }
"""


def whole_page(title: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{escape(title)}</title><style>{_STYLE}</style>
<h1>{escape(title)}</h1>{body}</html>
"""
