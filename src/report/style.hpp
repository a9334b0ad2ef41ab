#pragma once

#include <string_view>

namespace kriga::report {

inline constexpr std::string_view style_sheet = R"(
:root {
  color-scheme: light dark;
  --paper: #fff; --ink: #1c2430; --faint: #5d6877; --rule: #e3e7ec; --card: #f4f6f9;
  --model: #1763b8; --accent: #d9730d; --limit: #8a4fc4; --stray: #d42a35; --warning: #fdf0dc;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --paper: #14181e; --ink: #e4e8ee; --faint: #9aa5b4; --rule: #2a313b; --card: #1d232b;
    --model: #62a8f5; --accent: #f5a14b; --limit: #c39bef; --stray: #ff7079; --warning: #453214;
  }
}
* { box-sizing: border-box }
body {
  max-width: 66rem; margin: 0 auto; padding: 1.5rem clamp(.9rem, 3vw, 2rem);
  background: var(--paper); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif;
  overflow-wrap: anywhere;
}
h1 { font-size: clamp(1.4rem, 4vw, 1.9rem); line-height: 1.2; margin: 1rem 0 .6rem }
h1 span { color: var(--faint); font-weight: 400 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem; padding-top: 1rem; border-top: 1px solid var(--rule) }
h3 { font-size: .95rem; margin: 0 }
section > h3 { margin-top: 1.6rem }
header + article, article + article { margin-top: 5rem }
details { margin: 1rem 0 }
article > details { margin-top: 2.2rem; padding-top: 1rem; border-top: 1px solid var(--rule) }
details h2 { margin-top: .5rem; border: 0 }
summary { color: var(--faint); cursor: pointer }
p, ul { max-width: 48rem; margin: .5rem 0 }
a { color: var(--model) }
nav { margin-top: 1rem; display: flex; flex-wrap: wrap; gap: .2rem 1rem }
footer { margin-top: 3rem; color: var(--faint); font-size: .8rem }
code { display: block; padding: .7rem 1rem; border-radius: .5rem; background: var(--card); font-size: .85rem }
code + code { margin-top: .4rem }
.warning { max-width: none; padding: .7rem 1rem; border-radius: .5rem; background: var(--warning) }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .7rem; margin: 1.2rem 0 }
.cards div { max-width: 24rem; padding: .7rem 1rem; border-radius: .5rem; background: var(--card); color: var(--faint); font-size: .85rem; line-height: 1.3 }
.cards b { display: block; color: var(--ink); font-size: 1.5rem; line-height: 1.4 }
.cards strong { color: var(--ink); font-weight: 600 }
.scrolls { overflow-x: auto }
table { margin: .6rem 0; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th { color: var(--faint); font-weight: 400 }
th, td { padding: .3rem 0 .3rem clamp(.7rem, 3vw, 2rem); border-bottom: 1px solid var(--rule); text-align: right; overflow-wrap: normal }
th:first-child, td:first-child { padding-left: 0; text-align: left }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr auto; gap: .2rem .8rem; align-items: center; max-width: 36rem; margin: 1rem 0; font-size: .9rem }
.bars i { height: .8rem; min-width: 1px; border-radius: 2px; background: var(--model) }
.bars i + span { color: var(--faint); text-align: right }
.side-by-side { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(max(var(--least), 22%), 100%), 1fr)); gap: 0 1.2rem }
.side-by-side > :only-child { max-width: 32rem }
.pairs { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(max(18rem, 45%), 100%), 1fr)); gap: 0 2rem }
.lead { max-width: calc(var(--aspect) * 40rem + 5rem); margin: 0 auto }
.together > h3 { margin-top: 1rem }
.together figure h3 { font-weight: 400 }
.beside { margin: 1rem 0; min-width: 0 }

figure { margin: 1rem 0; min-width: 0; container-type: inline-size }
figcaption, .legend, .axis-title { color: var(--faint); font-size: .8rem }
h3 + .frame { margin-top: .6rem }
figcaption { margin-top: .3rem }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.1rem }
.legend svg { width: 20px; height: 10px; margin-right: .35rem }
.axis-title.y { margin: .3rem 0 .5rem }
.axis-title.x { text-align: center }
.frame { padding: 0 14px var(--foot, 24px) var(--gutter) }
.frame:has(.colors) { padding-bottom: 24px }
.frame > svg { display: block; width: 100%; overflow: visible }
.wide { height: clamp(13rem, 40cqw, 25rem) }
.half { height: 16rem }
.strip { height: 8rem }
.panel { height: 11rem }
.colors { height: 10px; margin-top: .5rem; border-radius: 2px }
text { fill: var(--faint); font-size: 12px }
.name { fill: #1c2430; stroke: #fff; stroke-width: 3; stroke-linejoin: round; paint-order: stroke; text-anchor: middle }
line { stroke: var(--rule) }
rect { fill: none; stroke: var(--rule) }
path { fill: none; vector-effect: non-scaling-stroke; stroke-linecap: round; stroke-linejoin: round }
.mean { stroke: var(--model); stroke-width: 1.6 }
.band { fill: var(--model); fill-opacity: .18 }
.sample { stroke: var(--accent); stroke-width: .9; stroke-opacity: .7 }
.guide { stroke: var(--faint); stroke-dasharray: 4 4 }
.threshold { stroke: var(--stray); stroke-dasharray: 6 4 }
.lag { stroke: var(--ink); stroke-width: 7 }
.weak { stroke-opacity: .25 }
.data { stroke: var(--ink); stroke-opacity: .65; stroke-width: var(--dot, 5px) }
.limit { stroke: var(--limit); stroke-width: var(--dot, 5px) }
.tail { stroke: var(--limit); stroke-opacity: .5 }
.stray { stroke: var(--stray); stroke-width: 7; stroke-linecap: square }
.curve { stroke-width: 2 }
.mark { stroke: var(--model); stroke-width: 8 }
.range { stroke: var(--model); stroke-opacity: .3; stroke-width: 8 }
.aside { stroke: var(--faint); stroke-opacity: .35; stroke-width: var(--dot, 5px) }
.cheap { stroke: var(--limit) }
.next { stroke: var(--accent); stroke-width: 8 }
.next-range { stroke: var(--accent); stroke-opacity: .3; stroke-width: 5 }
.rug { stroke: var(--ink); stroke-opacity: .4 }
.site { stroke: #fff; stroke-width: calc(var(--dot, 5px) + 3.5px) }
.ring { stroke: var(--stray); stroke-opacity: .7; stroke-width: calc(var(--dot, 5px) + 5px) }
.tinted { stroke-width: calc(var(--dot, 5px) + 2px) }
.halo { stroke: #fff; stroke-opacity: .7; stroke-width: 4.5 }
.pin { stroke: #1c2430; stroke-width: 2.5 }
@container (max-width: 460px) { .crowded { display: none } .data { stroke-width: calc(var(--dot, 5px) * .8) } }
@container (max-width: 250px) { .tight { display: none } }
@page { margin: 16mm 14mm }
@media print {
  :root { font-size: 13px; color-scheme: light }
  * { print-color-adjust: exact }
  body { padding: 0 }
  .lead { max-width: calc(var(--aspect) * 30rem + 5rem) }
  p, figure, table, .cards, .bars, .together { break-inside: avoid }
  h1, h2, h3, h2 + p, section > .cards { break-after: avoid }
  article + article { margin-top: 0; break-before: page }
  nav, details:not([open]) { display: none }
}
)";

}  // namespace kriga::report
