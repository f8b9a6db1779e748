// Uses the console of `umpire demo` in headless Chromium. The tests share one demo, and run in order.
//
// UMPIRE_UNDER_TEST names the binary, CHROMIUM the browser, and SCREENSHOTS a folder for pictures.

import "./views.js";
import "./request.js";
import "./live.js";
