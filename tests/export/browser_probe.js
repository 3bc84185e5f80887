// Appended to a report by formats_test.cpp. It uses the page as a reader would, and leaves what it
// saw in the title.
"use strict";
{
  const start = performance.now();
  // The rows of the first table that have no problem may be folded away, in a table of their own.
  const section = document.querySelector(".table");
  const visible = (part = section) =>
    Array.from(part.querySelectorAll("tbody tr")).filter((row) => row.checkVisibility());
  const first = (part) => encodeURIComponent(visible(part)[0].cells[0].textContent);
  const seen = [`rows=${visible().length}`, `first=${first()}`];
  const folded = section.querySelector("details");
  folded?.querySelector("summary").click();
  seen.push(`opened=${visible().length}`);
  const table = (folded ?? section).querySelector("table");
  const heading = table.querySelector("th");
  heading.click();
  seen.push(`ascending=${first(table)}`);
  heading.click();
  seen.push(`descending=${first(table)}`);
  folded?.querySelector("summary").click();
  const box = document.getElementById("filter");
  box.value = location.hash.slice(1);
  box.dispatchEvent(new Event("input"));
  seen.push(`filtered=${visible().length}`);
  box.value = "";
  document.getElementById("problems").click();
  seen.push(`problems=${visible().length}`);
  seen.push(`scripts=${document.scripts.length}`, `images=${document.images.length}`);
  seen.push(`fetched=${performance.getEntriesByType("resource").length}`);
  seen.push(`shapes=${document.querySelectorAll("rect").length > 0}`);
  document.title = `${seen.join(" ")} ms=${Math.round(performance.now() - start)}`;
}
