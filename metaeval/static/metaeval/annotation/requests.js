// Calls to the API. A failure is thrown with a message for the annotator.

const TIMEOUT_MS = 70_000; // longer than the server waits for its database

const messages = (body) => (body && typeof body === "object" ? Object.values(body).flatMap(messages) : [body]);

export async function call(method, url, body) {
  // Signing in again in another tab changes the cookie, so it is read each time.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  let reply, answer;
  try {
    reply = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    answer = reply.status === 204 ? null : await reply.json();
  } catch {
    throw new Error("The server did not answer. Try again.");
  }
  if (reply.ok) return answer;
  if ([401, 403].includes(reply.status)) throw new Error("You are signed out. Reload the page and sign in.");
  if (reply.status === 404) throw new Error("This is not in your queue, or it was deleted.");
  throw Object.assign(new Error(answer.detail ?? messages(answer).join(" ")), { version: answer.version });
}
