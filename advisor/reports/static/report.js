// The copy buttons. They stay hidden where this doesn't run, as in a notebook.
document.body.classList.add("scripted");

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copy")) return;
  const code = target.closest(".code").querySelector("code");
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = "Copied";
  } catch {
    // Browsers give the clipboard only to secure pages, so leave the last step to the user.
    getSelection().selectAllChildren(code);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 2000);
});
