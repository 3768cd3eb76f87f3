// The exported page: the editor with no server behind it.
import { download } from "#viewer/control/keeping.js";
import { resume, show } from "#viewer/control/opening.js";
import { currentWork, say } from "#viewer/control/state.js";
import { Work } from "#viewer/core/work.js";
import { closeDownload, DownloadDialog } from "#viewer/views/dialogs.js";
import { Editor, mount, PAGE } from "#viewer/views/editor.js";
import { html } from "#viewer/views/parts.js";

function downloadJson() {
  const json = JSON.stringify(currentWork().forFile(), null, 2);
  download(new Blob([json], { type: "application/json" }), ".json", {});
}

if (await resume(({ source }) => source === PAGE.digest)) {
  if (currentWork().heading.done) say("Your edits to this page were kept in this browser.");
} else {
  show(Work.begin(PAGE.taxonomy, { name: "taxonomy", format: "json", source: PAGE.digest }));
}

mount(
  () => html`<${Editor} title=${document.title} />
    <${DownloadDialog}>
      <div class="actions">
        <span class="muted">JSON holds everything.</span>
        <button class="push" onClick=${closeDownload}>Cancel</button>
        <button id="save" class="primary" autofocus onClick=${downloadJson}>Download JSON</button>
      </div>
    <//>`,
);
