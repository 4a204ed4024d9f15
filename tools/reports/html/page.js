// The report's filters. Their values are kept in the URL, as in report.html#severity=error&rank=3, so that a view can
// be linked to.
"use strict";

const form = document.getElementById("filters");
const names = ["severity", "id", "rank"];
const valueOf = (name) => document.getElementById(name).value;

function isWanted({ severity, id, ranks }) {
  const hasSeverity = valueOf("severity") ? severity === valueOf("severity") : severity !== "suppressed";
  const hasId = !valueOf("id") || id === valueOf("id");
  const hasRank = !valueOf("rank") || ranks.split(" ").includes(String(Number(valueOf("rank"))));
  return hasSeverity && hasId && hasRank;
}

function filter() {
  const findings = [...document.querySelectorAll("article")];
  for (const finding of findings) finding.hidden = !isWanted(finding.dataset);
  const shown = findings.filter((finding) => !finding.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${findings.length} shown`;
}

function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const name of names) document.getElementById(name).value = wanted.get(name) ?? "";
  filter();
}

function writeAddress() {
  const chosen = names.filter(valueOf).map((name) => [name, valueOf(name)]);
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
}

if (form) {
  form.addEventListener("input", filter);
  form.addEventListener("input", writeAddress);
  form.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("hashchange", readAddress);
  readAddress();
}
