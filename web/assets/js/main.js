// Pages are rendered by the server. Each module adds one behaviour to their markup.
import "./drafts.js"; // first, so that the others start from the restored fields
import "./code.js";
import "./controls.js";
import "./filters.js";
import "./forms.js";
import "./keys.js";
import "./lesson.js";
import "./live.js";
import "./notes.js";
import "./preview.js";
import "./selection.js";
import "./time.js";
import "./tooltip.js";
