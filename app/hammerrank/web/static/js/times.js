// Times in the reader's own zone. The server writes them in UTC.

import { all, on } from "./dom.js";

const FORMAT = new Intl.DateTimeFormat("en-GB", {
  weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

export const spelledTime = (time) => FORMAT.format(new Date(time));

// Gives a time as a date or datetime-local field holds it.
function fieldValue({ dataset, step, type }) {
  const time = new Date(dataset.time);
  const withSeconds = new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  if (type === "date") return withSeconds.slice(0, 10);
  return step ? withSeconds : withSeconds.slice(0, -3);
}

// An untouched field keeps its time, which may be more exact than it can show. A date has a data-time-of-day.
function timeIn({ value, defaultValue, dataset }) {
  if (value === defaultValue) return dataset.time;
  return new Date(value + (dataset.timeOfDay ?? "")).toISOString();
}

function localise() {
  for (const time of all("time[datetime]")) time.textContent = spelledTime(time.dateTime);
  for (const field of all('[data-time]:not([data-time=""])')) field.defaultValue = fieldValue(field);
  for (const zone of all("[data-zone]")) zone.textContent = FORMAT.resolvedOptions().timeZone.replaceAll("_", " ");
}

// A form that the browser itself sends would give no zone, which to the server means UTC.
on("formdata", "form", (form, { formData }) => {
  for (const field of all("[data-time]", form)) if (field.value) formData.set(field.name, timeIn(field));
});
addEventListener("drawn", localise);
localise();
