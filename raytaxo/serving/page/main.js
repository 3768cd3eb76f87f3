// The server's page: the editor, with a first screen and the tools that need the server.
import { followAddress, openDownload, showStart } from "#page/control/files.js";
import { BLANK_FORMS, hasTerms, typeTerms } from "#page/control/forms.js";
import { audit } from "#page/control/jobs.js";
import { learnOfAdvisor } from "#page/control/server.js";
import { AddTerms, Download, KeyRequest, Progress, TableChoice } from "#page/views/dialogs.js";
import { Advisor } from "#page/views/fields.js";
import { Start } from "#page/views/start.js";
import { COMMANDS, define } from "#viewer/control/commands.js";
import { currentTree, state, update } from "#viewer/control/state.js";
import { storedDrafts } from "#viewer/core/storage.js";
import { Editor, mount } from "#viewer/views/editor.js";
import { CommandButton, html } from "#viewer/views/parts.js";

const enabled = () => currentTree().entries.size;

define("Review and keep", {
  addTerms: {
    label: "Add terms in bulk",
    keys: ["I"],
    enabled,
    run: () => update({ adding: true }),
  },
  audit: { label: "Audit", keys: ["Shift+A"], enabled, run: audit },
  download: { ...COMMANDS.download, run: openDownload },
});

function App() {
  const screen = state.work
    ? html`<${Editor} title=${state.work.heading.name}>
        <${Advisor} />
        <button id="home" class="quiet" onClick=${showStart}>New or open</button>
        <${CommandButton} name="addTerms">Add terms…<//>
        <${CommandButton} name="audit">Audit<//>
      <//>`
    : html`<${Start} />`;
  return html`${screen}<${AddTerms} /><${Download} /><${TableChoice} /><${Progress} /><${KeyRequest} />`;
}

update({
  forms: { ...BLANK_FORMS, ...(await storedDrafts().catch(() => ({}))) },
  recent: [],
  advisor: null,
  job: null,
  keyRequest: null,
  choosing: null,
  adding: false,
  offer: null,
});
await followAddress();
mount(App);
addEventListener("popstate", followAddress);
learnOfAdvisor();
for (const name of /** @type {const} */ (["terms", "newTerms"])) {
  const list = state.forms[name];
  if (hasTerms(list) && !list.preview) typeTerms(name, list.text);
}
