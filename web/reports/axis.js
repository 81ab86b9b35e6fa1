/** The axis runs from zero, in round whole steps, with room beyond the largest value. @param {number} largest */
export function axis(largest, ticks = 5) {
  const rough = Math.max(1, (largest * 1.15) / ticks);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const steps = Math.max(1, Math.ceil((largest * 1.15) / step));
  return {
    ticks: Array.from({ length: steps + 1 }, (_, index) => ({ value: index * step, place: (100 * index) / steps })),
    place: (/** @type {number} */ value) => (100 * value) / (steps * step),
  };
}

/** This axis takes hours, and is marked in the unit that suits the longest. @param {number} longest */
export function timeAxis(longest, ticks = 5) {
  const [unit, symbol, hours] = longest > 48 ? ["days", "d", 24] : longest > 2 ? ["hours", "h", 1] : ["minutes", "min", 1 / 60];
  const marked = axis(longest / hours, ticks);
  return { unit, symbol, ticks: marked.ticks, place: (/** @type {number} */ value) => marked.place(value / hours) };
}
