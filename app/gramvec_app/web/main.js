// The controls change one state, and every part of the page is drawn from it: see page/state.js.

import "./page/controls.js";
import "./page/focus.js";
import "./page/header.js";
import "./page/lock.js";
import { reloadCatalog } from "./page/state.js";
import "./search/search.js";
import "./words/analogy.js";
import "./words/classify.js";
import "./words/compare.js";
import "./words/correction.js";
import "./words/examples.js";
import "./words/word.js";

// Whoever replaces a model does so in another window, and then comes back to this one.
addEventListener("focus", reloadCatalog);
reloadCatalog();
