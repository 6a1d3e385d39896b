// A classic script in the head, so that the chosen theme is set before the first paint.
{
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  try {
    if (localStorage.theme) root.dataset.theme = localStorage.theme;
  } catch {
    // Storage is blocked: follow the system.
  }
  addEventListener("click", (event) => {
    if (!event.target.closest?.("#theme")) return;
    const chosen = (root.dataset.theme ?? system()) === "dark" ? "light" : "dark";
    root.dataset.theme = chosen;
    // Choosing the system's theme goes back to following it.
    if (chosen === system()) localStorage.removeItem("theme");
    else localStorage.theme = chosen;
  });
}
