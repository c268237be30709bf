import { createHash } from "node:crypto";
import { inlineScript } from "./script.js";
import { style } from "./style.js";

/** The inspector's document, and the `Content-Security-Policy` header to send with it. */
export interface InspectorPage {
  readonly html: string;
  readonly contentSecurityPolicy: string;
}

const body = `<header>
  <h1>lk <span>inspector</span></h1>
  <p id="connection" role="status">Connecting…</p>
</header>
<noscript>The inspector needs JavaScript.</noscript>
<form id="login" hidden>
  <label for="token">Bearer token</label>
  <input id="token" type="password" autocomplete="off" required pattern="[ -~]+">
  <button>Connect</button>
</form>
<main id="panels" hidden>
  <div id="summary" class="wide"></div>
  <section class="wide"><h2>Leadership</h2><div id="leadership"></div></section>
  <section><h2>Queues</h2><div id="queues"></div></section>
  <section><h2>Pools</h2><div id="pools"></div></section>
  <section class="wide"><h2>Actors by thread</h2><div id="threads"></div></section>
  <section class="wide"><h2>Store</h2><div id="store"></div></section>
</main>`;

let page: InspectorPage | undefined;

/** The inspector. It holds no data, so it is the same for every node and is made only once. */
export function inspectorPage(): InspectorPage {
  page ??= makePage(inlineScript());
  return page;
}

function makePage(script: string): InspectorPage {
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>lk inspector</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
${body}
<script type="module">${script}</script>
</body>
</html>
`;
  const contentSecurityPolicy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    "connect-src 'self'",
    // For the empty icon, which keeps the browser from asking the host app for one.
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");
  return { html, contentSecurityPolicy };
}

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
