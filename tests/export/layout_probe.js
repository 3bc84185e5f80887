// Run by layout_test.cpp, in a page that has each report in a frame. It leaves in the title the
// number of rows that each shows, and every width at which something sticks out of it.
"use strict";
function overflows(page, parts) {
  const edge = page.documentElement.clientWidth;
  return (
    page.documentElement.scrollWidth > edge ||
    Array.from(page.querySelectorAll(parts)).some((part) => part.getBoundingClientRect().right > edge)
  );
}

function visibleRows(page) {
  return Array.from(page.querySelectorAll("tbody tr")).filter((row) => row.checkVisibility()).length;
}

function usePrintStyles(page) {
  for (const rule of page.styleSheets[0].cssRules) {
    if (rule.media) rule.media.mediaText = rule.media.mediaText === "print" ? "all" : "not all";
  }
}

window.addEventListener("load", () => {
  const seen = [];
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument;
    const check = (name, pixels, parts) => {
      frame.width = pixels;
      if (overflows(page, parts)) seen.push(`${frame.name}:overflow=${name}`);
    };
    seen.push(`${frame.name}:rows=${visibleRows(page)}`);
    const folded = page.querySelectorAll("details");
    for (const each of folded) each.open = true;
    check("desktop", 1280, "table");
    // There a wide table scrolls within its box.
    check("phone", 400, ".rows");
    usePrintStyles(page);
    // A4 is narrower than Letter, and has 190 mm between the margins.
    check("print", 718, "table");
    for (const each of folded) each.open = false;
    seen.push(`${frame.name}:printed=${visibleRows(page)}`);
  }
  document.title = ` ${seen.join(" ")} `;
});
