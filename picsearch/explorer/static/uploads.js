// Searching by a file that is chosen, pasted or dropped. The search box gives the words and filters, as they are now.

import { addressOf, query } from "./pages.js";

const file = document.querySelector("#file");
const drop = document.querySelector("#drop");

function searchBy(event, files) {
  if (!files.length) return;
  event.preventDefault();
  const chosen = new DataTransfer();
  chosen.items.add(files[0]);
  file.files = chosen.files;
  file.form.action = addressOf(query.form, "/upload");
  const { megabytes } = file.dataset;
  if (file.files[0].size <= megabytes * 1e6) file.form.submit();
  else alert(`This file is over the limit of ${megabytes} MB. Use a smaller copy.`);
  file.value = ""; // or choosing the same file again would be no change
}

file.addEventListener("change", (event) => searchBy(event, file.files));
document.addEventListener("paste", (event) => searchBy(event, event.clipboardData.files));
document.addEventListener("dragenter", (event) => (drop.hidden = !event.dataTransfer.types.includes("Files")));
drop.addEventListener("dragover", (event) => event.preventDefault());
drop.addEventListener("dragleave", () => (drop.hidden = true));
drop.addEventListener("drop", (event) => {
  drop.hidden = true;
  searchBy(event, event.dataTransfer.files);
});
