// The server writes all HTML, and escapes it. These scripts only fetch it and put it in place.

import "./gallery.js";
import "./keys.js";
import "./marks.js";
import "./suggestions.js";
import "./uploads.js";

// A thumbnail that fails uncovers the picture's words.

document.addEventListener("error", ({ target }) => target.matches(".face img") && target.remove(), true);
for (const image of document.querySelectorAll(".face img")) {
  if (image.complete && image.currentSrc && !image.naturalWidth) image.remove();
}
