// Pages are rendered by the server. Each module adds one behaviour to their markup.
import "./code.js";
import "./controls.js";
import "./forms.js";
import "./keys.js";
import "./learner.js";
import "./live.js";
import "./preview.js";
import "./time.js";
import "./tooltip.js";
