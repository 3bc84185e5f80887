// Appended to a report by formats_test.cpp. It uses the page as a reader would, and leaves what it
// saw in the title.
"use strict";
{
  const start = performance.now();
  const table = document.querySelector("table");
  const visible = () => Array.from(table.tBodies[0].rows).filter((row) => row.offsetHeight > 0);
  const first = () => encodeURIComponent(visible()[0].cells[0].textContent);
  const seen = [`rows=${visible().length}`, `first=${first()}`];
  const heading = table.querySelector("th");
  heading.click();
  seen.push(`ascending=${first()}`);
  heading.click();
  seen.push(`descending=${first()}`);
  const box = document.getElementById("filter");
  box.value = location.hash.slice(1);
  box.dispatchEvent(new Event("input"));
  seen.push(`filtered=${visible().length}`);
  box.value = "";
  document.getElementById("amiss").click();
  seen.push(`amiss=${visible().length}`);
  seen.push(`scripts=${document.scripts.length}`, `images=${document.images.length}`);
  seen.push(`fetched=${performance.getEntriesByType("resource").length}`);
  seen.push(`shapes=${document.querySelectorAll("rect").length > 0}`);
  document.title = `${seen.join(" ")} ms=${Math.round(performance.now() - start)}`;
}
