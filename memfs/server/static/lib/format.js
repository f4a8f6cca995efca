// Dates and counts in words. Dates are UTC, as in the vault's pages.

const MONTHS = "January February March April May June July August September October November December".split(" ");

const monthOf = (time) => MONTHS[Number(time.slice(5, 7)) - 1] ?? "";

export const day = (time) =>
  time ? `${Number(time.slice(8, 10))} ${monthOf(time).slice(0, 3)} ${time.slice(0, 4)}` : "";
export const clock = (time) => time.slice(11, 16);
export const today = () => new Date().toISOString().slice(0, 10);
export const month = (time) => (time ? `${monthOf(time)} ${time.slice(0, 4)}` : "Undated");
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function period({ valid_from: from, valid_until: until }) {
  return until ? `${day(from)} to ${day(until)}` : from && `since ${day(from)}`;
}
