// What a page remembers, as JSON. Storage may be blocked or full: the page then
// works as before, and only forgets.

function area(storage, prefix) {
  return {
    get(key) {
      try {
        return JSON.parse(window[storage].getItem(prefix + key)) ?? undefined;
      } catch {
        return undefined;
      }
    },
    set(key, value) {
      try {
        window[storage].removeItem(prefix + key); // so that a failure cannot leave an older value
        if (value !== undefined) window[storage].setItem(prefix + key, JSON.stringify(value));
      } catch {
        // See above.
      }
    },
  };
}

// A visit is one entry in the tab's history. Reload and Back return to it, and a link starts a new one.
const returning = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
const visitID = (returning && history.state?.visit) || Math.random().toString(36).slice(2);
const markVisit = () => history.replaceState({ visit: visitID }, "");
markVisit();
addEventListener("hashchange", markVisit);

export const visit = area("sessionStorage", `visit ${visitID} `);
export const tab = area("sessionStorage", "tab ");
export const browser = area("localStorage", "qlab ");
