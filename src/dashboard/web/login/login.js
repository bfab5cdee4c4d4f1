// Trades a token for a cookie, and goes on to the page that was asked for.

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const problem = /** @type {HTMLElement} */ (document.querySelector("#problem"));

const goOn = () => location.replace(`/${location.hash}`);

/** @param {string} token */
async function logIn(token) {
  problem.textContent = "";
  try {
    const answer = await fetch("/login", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ token }),
    });
    if (answer.ok) return goOn();
    problem.textContent =
      answer.status === 401
        ? "That token is unknown, or has been revoked."
        : `Could not sign in: ${(await answer.json()).error.message}.`;
  } catch {
    problem.textContent = "Drumlin does not answer. Check that it is running.";
  }
  input.select();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  logIn(input.value);
});
input.focus();

// A browser does not send the fragment to any server.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  history.replaceState(null, "", "/login");
  await logIn(linked);
} else if ((await fetch("/api/v1/me")).ok) {
  // A link from another site, such as an alert's, came without the cookie that the browser has.
  goOn();
}

export {};
