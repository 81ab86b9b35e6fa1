const numbers = new Intl.NumberFormat("en");
/** @type {[string, number][]} */
const UNITS = [["y", 31_536_000], ["mo", 2_592_000], ["d", 86_400], ["h", 3600], ["m", 60], ["s", 1]];

/** @param {number} value */
export function formatNumber(value) {
  return numbers.format(value);
}

/** Returns text such as `3 runs`. @param {number} value @param {string} noun */
export function plural(value, noun) {
  return `${formatNumber(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** An amount under a cent keeps more digits, so that it does not read as nothing. @param {number} value */
export function dollars(value) {
  const digits = value > 0 && value < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return value.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

/** Returns the total of one field. @template {string} K @param {Record<K, number>[]} rows @param {K} field */
export function sum(rows, field) {
  return rows.reduce((total, row) => total + row[field], 0);
}

/** Returns text such as `90 s`, `30 min` or `2.5 h`. @param {number} seconds */
export function interval(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${formatNumber(Math.round(seconds / 360) / 10)} h`;
}

/** Returns text such as `40 min`, `5 h` or `2.5 d`, or a dash for nothing. @param {number | null} hours */
export function timeSpan(hours) {
  if (hours === null) return "–";
  if (hours < 1) return `${Math.round(hours * 60)} min`;
  return hours < 24 ? `${Math.round(hours)} h` : `${(hours / 24).toFixed(1)} d`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  if (milliseconds < 0.1) return "<0.1 ms";
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

/** Returns the duration in its largest unit, such as `5m`. @param {number} seconds */
export function shortDuration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** Returns the duration in its two largest units, up to days, such as `3d 4h`. @param {number} seconds */
export function longDuration(seconds) {
  const units = UNITS.filter(([, size]) => size <= 86_400 && size <= seconds);
  if (!units.length) return "<1s";
  const [[unit, size], next] = units;
  const rest = next ? Math.floor(seconds % size / next[1]) : 0;
  return `${formatNumber(Math.floor(seconds / size))}${unit}${rest ? ` ${rest}${next[0]}` : ""}`;
}

/** Only nothing reads as 0%, and only everything as 100%. @param {number} part @param {number} whole */
export function share(part, whole) {
  const percent = whole && (100 * part) / whole;
  if (percent > 0 && percent < 1) return "<1%";
  // Sums of hours differ in their last digits with the order of adding.
  return percent > 99 && percent < 100 - 1e-9 ? ">99%" : `${Math.round(percent)}%`;
}

/** Returns text such as `5m ago` or `in 2h`. @param {Date} time */
export function relative(time) {
  const seconds = (Date.now() - time.getTime()) / 1000;
  if (Math.abs(seconds) < 5) return "just now";
  return seconds > 0 ? `${shortDuration(seconds)} ago` : `in ${shortDuration(-seconds)}`;
}

/** `IN_PROGRESS` becomes `In progress`. @param {string} constant */
export function humanize(constant) {
  return capitalize(constant.toLowerCase().replaceAll("_", " "));
}

/** A key or a repository at the start, such as `acme/web#1`, keeps its case. @param {string} text */
export function capitalize(text) {
  return /^[\w.-]+\/\S/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** Returns an angle on the colour wheel, always the same for one text. @param {string} text */
export function hue(text) {
  return [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 3607, 7) % 360;
}
