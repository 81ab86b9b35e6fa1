// A chord diagram shows what passes between teams or repositories. Its figures need a table beside it.

/** @import { Pair, Party } from "./chord-layout.js" */
import { h } from "../lib/dom.js";
import { formatNumber, plural } from "../lib/format.js";
import { navigate } from "../shell/router.js";
import { layOut, weight } from "./chord-layout.js";
import { highlighted, highlightOnHover } from "./highlight.js";

const PARTIES_DRAWN = 10;

/**
 * @typedef {object} ChordOptions
 * @property {string} parties This is what the parties are, such as `teams`.
 * @property {string} noun This is what a ribbon counts.
 * @property {string} hint The caption says this while nothing is highlighted.
 * @property {(party: Party) => Record<string, number>} colour
 * @property {(pair: Pair) => string} url
 */

/** @param {Pair[]} pairs The largest must come first. @param {ChordOptions} options */
export function chord(pairs, options) {
  const { parties, hint, colour, url } = options;
  const drawn = amongBusiest(pairs);
  const { arcs, ribbons } = layOut(drawn);
  const subject = caption(pairs, options);
  /** @param {Pair} pair */
  const emphasis = (pair) => subject && ([pairId(pair), pair.from.id, pair.to.id].includes(highlighted.value) ? "lit" : "dimmed");
  return h("div.chord-frame",
    h("div.chord", { role: "img", "aria-label": `Chord diagram of ${arcs.length} ${parties}. Its figures are listed below.` },
      h("svg", { viewBox: "-100 -100 200 200" },
        ribbons.map(({ pair, path }) => h("path.ribbon", {
          key: pairId(pair),
          d: path,
          class: emphasis(pair),
          style: colour(pair.from),
          onclick: () => navigate(url(pair)),
          ...highlightOnHover(pairId(pair)),
        })),
        arcs.map(({ party, path }) => h("path.arc", { key: party.id, d: path, style: colour(party), ...highlightOnHover(party.id) }))),
      arcs.map(({ party, middle }) => h("bdi.chord-name.clip", {
        key: party.id,
        title: party.name,
        style: { "--x": Math.sin(middle).toFixed(3), "--y": (-Math.cos(middle)).toFixed(3) },
        ...highlightOnHover(party.id),
      }, party.name))),
    h("p.caption.quiet.clip", subject ?? (drawn.length < pairs.length ? `The ${arcs.length} ${parties} that exchange most` : hint)));
}

/** Highlighting this lights the pair's ribbon. @param {Pair} pair */
export function pairId({ from, to }) {
  return `${from.id} ${to.id}`;
}

/** Describes what is highlighted, if it is in this chart. @param {Pair[]} pairs @param {ChordOptions} options */
function caption(pairs, { noun }) {
  const pair = pairs.find((each) => pairId(each) === highlighted.value);
  if (pair) return [h("bdi", pair.from.name), " → ", h("bdi", pair.to.name), `: ${plural(pair.items, noun)}`];
  const party = pairs.flatMap(({ from, to }) => [from, to]).find(({ id }) => id === highlighted.value);
  return party && [h("bdi", party.name), `: ${formatNumber(weight(party, pairs))} in and out`];
}

/** @param {Pair[]} pairs The largest must come first. */
function amongBusiest(pairs) {
  const parties = new Set();
  return pairs.filter(({ from, to }) => {
    const fits = parties.size + Number(!parties.has(from.id)) + Number(!parties.has(to.id)) <= PARTIES_DRAWN;
    return fits && parties.add(from.id).add(to.id);
  });
}
