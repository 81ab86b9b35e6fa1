// These notices say that a period's figures lack work that is not mirrored.

/** @import { DataRange } from "../api/data-range.js" */
import { backlogNotice, partialNotice } from "../components/missing-data.js";
import { readAgain } from "./edit.js";
import { days, since } from "./period.js";

/** @param {DataRange} range @param {string} [start] The range was read for the time from here. @param {string} [heading] */
export function periodNotice(range, start = since(), heading = undefined) {
  return partialNotice(range, start, readAgain, heading);
}

/**
 * A backfill can end between the reads of the figures and of the range. The figures then know best.
 * @param {DataRange} range @param {{partial: boolean}[]} figures
 */
export function rangeOf(range, figures) {
  return range.complete && figures.some((each) => each.partial) ? { ...range, complete: false, fetching: true } : range;
}

/** Describes the time that a claim that nothing happened can cover. @param {DataRange} range */
export function periodCovered({ complete }) {
  return `${complete ? "" : "what is mirrored of "}the last ${days()} days`;
}

/** The exchange counts backlog too, if it was touched within the period. @param {DataRange} range */
export function exchangeNotice(range) {
  const reachesBefore = range.backlogSince && new Date(since()) < new Date(range.backlogSince);
  return reachesBefore && backlogNotice(range, readAgain);
}

/** Returns whether figures that came with the first range are out of date by the second. @param {DataRange} before @param {DataRange} now */
export function hasGrown(before, now) {
  return (!before.complete && now.complete) || (!before.backlogComplete && now.backlogComplete);
}
