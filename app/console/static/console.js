// Every page works without this. With it, a refused form keeps its files and says why in place.
"use strict";

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy === "true") return; // a double click must not make two runs
  form.ariaBusy = "true";
  form.querySelector(".problem")?.remove();
  let problem = notice("The service did not answer. Check whether it was done before repeating it.");
  try {
    const body = new FormData(form);
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    if (response.redirected) return location.assign(response.url);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    problem = page.querySelector(".problem") ?? notice(`The service answered ${response.status}.`);
  } catch {
    // The first notice stands.
  }
  form.ariaBusy = "false";
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
});

// Going back may restore a page as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = "false";
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  if (target.matches(".drop input")) {
    const names = [...target.files].map((file) => file.name);
    const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
    target.parentElement.querySelector(".chosen").textContent = names.slice(0, 3).join(", ") + more;
  }
});

for (const image of document.querySelectorAll("figure img")) {
  const fail = () => image.parentElement.replaceChildren(notice("This plot could not be drawn."));
  if (image.complete && !image.naturalWidth) fail();
  image.addEventListener("error", fail);
}

function notice(text) {
  const paragraph = document.createElement("p");
  return Object.assign(paragraph, { className: "notice problem", role: "alert", textContent: text });
}
