#pragma once

namespace droves::analysis {

inline constexpr const char* report_style = R"(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1b2230; --soft: #596377; --rule: #dfe3ea;
  --accent: #2563c9; --bad: #c03a2b; --warn: #8a5a00; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --card: #1b2029; --text: #e6e9ef; --soft: #9da7b8; --rule: #313947; --accent: #72a7ff;
    --bad: #ff8a7a; --warn: #f0bd5e; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 28px 16px 56px; max-width: 1080px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 40px 0 6px; font-size: 20px; }
h3 { margin: 22px 0 6px; font-size: 16px; }
p { margin: 6px 0 12px; max-width: 82ch; }
small, .note { color: var(--soft); font-size: 13.5px; font-weight: 400; }
small { display: block; }
bdi, code { font-family: ui-monospace, monospace; font-size: .92em; white-space: pre-wrap; }
h1 bdi { font: inherit; }
code { display: block; margin: 6px 0; padding: 5px 9px; border-radius: 6px; background: var(--page); user-select: all; }
summary { margin: 8px 0; color: var(--accent); cursor: pointer; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 12px;
  margin: 12px 0; }
.cards.wide { grid-template-columns: repeat(auto-fill, minmax(min(460px, 100%), 1fr)); align-items: start; }
.answer .cards { grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr)); }
.card, figure, .table { margin: 0; padding: 12px 14px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px; }
.card > strong { display: block; font-size: 38px; line-height: 1.2; color: var(--accent); }
.card > img { float: right; width: 160px; margin: 0 0 8px 12px; border-radius: 6px; }
.card > img ~ code, .card > img ~ details { clear: both; }
.card summary { margin: 0; font-size: 13.5px; }
.card .table { margin: 0; padding: 0; border: 0; }
.failure { --accent: var(--bad); }
.numerical { --accent: var(--warn); }
.noise { --accent: var(--soft); }
figure { display: flex; flex-direction: column; justify-content: space-between; }
.table { margin: 12px 0; padding: 4px 14px; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 0 6px 16px; text-align: right; white-space: nowrap; }
th { color: var(--soft); font-weight: 500; }
tr + tr td { border-top: 1px solid var(--rule); }
th:first-child, td:first-child { padding-left: 0; min-width: 9em; text-align: left; white-space: normal; }
.pairs td { white-space: normal; min-width: 7em; }
.share { display: inline-block; position: relative; width: min(260px, 22vw); height: 10px; background: var(--page); }
.share i { position: absolute; left: 0; height: 100%; background: var(--accent); }
.share b { position: absolute; top: -3px; height: 16px; border-left: 1.5px solid var(--text); }
svg { display: block; width: 100%; margin-top: 6px; overflow: visible; }
svg text { fill: var(--soft); font-size: 11px; text-anchor: middle; }
svg .y { text-anchor: end; dominant-baseline: middle; }
path { fill: none; stroke: var(--accent); }
.grid { stroke: var(--rule); }
.axis { stroke: var(--soft); }
.mean { stroke: var(--soft); stroke-dasharray: 4 3; }
.line { opacity: .4; }
.errors { stroke-width: 1.4; }
.dots { stroke-width: 5; stroke-linecap: round; }
.bars { fill: var(--accent); stroke: none; opacity: .85; }
@media (max-width: 640px) { th, td { padding-left: 12px; white-space: normal; overflow-wrap: normal; }
  td:first-child, .pairs td { overflow-wrap: anywhere; } .share { width: 16vw; } }
@media print { figure, .card { break-inside: avoid; } }
)";

}  // namespace droves::analysis
