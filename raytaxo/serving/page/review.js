const EXAMPLES = {
  en: {
    terms: "drink,coffee,espresso,latte,tea,green tea,oolong,beer,stout,lager,wine,merlot,juice,cider",
    text: "The bar serves beers such as stout and lager. Oolong is a tea that is partly oxidised.",
  },
  zh: { terms: "饮料,咖啡,浓缩咖啡,茶,绿茶,乌龙茶,酒,啤酒,葡萄酒,果汁,橙汁", text: "乌龙茶是一种茶。" },
};

const viewer = new Viewer();
let apiKey = "";
let fileStem = "taxonomy";

/** The server's reply to a file or to JSON. Paths are relative, so a proxy may add a prefix. */
async function post(path, body) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  for (;;) {
    if (apiKey) headers.Authorization = `Bearer ${apiKey}`;
    const request = { method: "POST", headers, body: isFile ? body : JSON.stringify(body) };
    const reply = await fetch(path, request).catch(() => {
      throw new Error("The server cannot be reached.");
    });
    if (reply.ok) return reply;
    if (reply.status === 401 && (await askForKey())) continue;
    const { detail } = await reply.json().catch(() => ({}));
    throw new Error(typeof detail === "string" ? detail : `The server answered ${reply.status}.`);
  }
}

const postForJson = async (path, body) => (await post(path, body)).json();
const upload = (kind, file) =>
  postForJson(`v1/files/${kind}?filename=${encodeURIComponent(file.name)}`, file);
const termsIn = (field) => upload("terms", new File([field.value], "terms.txt"));

function askForKey() {
  const dialog = $("key-dialog");
  $("key-refused").hidden = !apiKey;
  $("key").value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      apiKey = $("key").value.trim();
      resolve(dialog.returnValue === "use");
    };
  });
}

/** Run one job at a time. Nothing can be edited meanwhile, since its reply would undo that. */
async function work(message, job) {
  if (!$("busy").hidden) return;
  $("problem").hidden = true;
  $("busy").hidden = false;
  $("busy").textContent = message;
  $("viewer").inert = true;
  try {
    await job();
  } catch (error) {
    $("problem-text").textContent = error.message;
    if ($("adder").open) $("adder-title").after($("problem"));
    else $("start").before($("problem"));
    $("problem").hidden = false;
  } finally {
    $("busy").hidden = true;
    $("viewer").inert = false;
    if (document.activeElement === document.body) $("tree").focus();
  }
}

function showForm(shown) {
  $("start").hidden = !shown;
  $("viewer").hidden = $("result-tools").hidden = $("summary").hidden = shown;
  $("resume").hidden = !viewer.model;
  $(shown ? "terms" : "tree").focus();
}

function showTaxonomy(taxonomy, unsaved) {
  $("viewer").inert = false;
  showForm(false);
  viewer.show(taxonomy);
  viewer.unsaved = unsaved;
}

const mayReplace = () => !viewer.unsaved || confirm("Discard the changes that you have not downloaded?");

function onFiles(id, message, job) {
  $(id).onchange = () => {
    const files = [...$(id).files];
    $(id).value = "";
    if (files.length) work(message, () => job(...files));
  };
}

function fill(field, value) {
  field.value = value;
  $("start").oninput();
}

$("start").oninput = () => {
  $("size-field").hidden = Boolean($("terms").value.trim()) || !$("text").value.trim();
};

$("start").onsubmit = (event) => {
  event.preventDefault();
  if (!mayReplace()) return;
  work("Building…", async () => {
    const request = { language: $("language").value };
    if ($("terms").value.trim()) Object.assign(request, await termsIn($("terms")));
    else if ($("size").value) request.size = Number($("size").value);
    if ($("text").value.trim()) request.text = $("text").value;
    if ($("root").value.trim()) request.root = $("root").value.trim();
    if (!request.terms && !request.text) throw new Error("Give some terms or some text first.");
    showTaxonomy(await postForJson("v1/taxonomies", request), false);
    fileStem = "taxonomy";
    $("new-language").value = request.language;
  });
};

$("adder-form").onsubmit = (event) => {
  event.preventDefault();
  work("Placing the terms…", async () => {
    const taxonomy = await postForJson("v1/taxonomies/extend", {
      ...(await termsIn($("new-terms"))),
      taxonomy: viewer.model,
      inner: $("inner").checked,
      language: $("new-language").value,
    });
    $("adder").close();
    $("new-terms").value = "";
    showTaxonomy(taxonomy, true);
  });
};

$("download").onclick = () =>
  work("Writing the file…", async () => {
    const format = PAGE.formats.find(({ name }) => name === $("format").value);
    const reply = await post("v1/files/export", { taxonomy: viewer.model, format: format.name });
    download(await reply.blob(), fileStem + format.extensions[0]);
    viewer.unsaved = false;
  });

for (const id of ["terms", "new-terms"]) {
  onFiles(`${id}-file`, "Reading the list…", async (file) => {
    const list = await upload("terms", file);
    const definitions = new Map(Object.entries(list.definitions));
    const line = (term) => [term, definitions.get(term)?.replace(/\s+/g, " ")].filter(Boolean).join("\t");
    // The header keeps a first term such as "name" from being taken for one.
    const header = definitions.size ? ["term\tdefinition"] : [];
    fill($(id), [...header, ...list.terms.map(line)].join("\n"));
  });
}

onFiles("text-file", "Reading the text…", async (...files) => {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const read = async (file) => {
    try {
      return decoder.decode(await file.arrayBuffer());
    } catch {
      throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
    }
  };
  fill($("text"), (await Promise.all(files.map(read))).join("\n\n"));
});

onFiles("taxonomy-file", "Reading the taxonomy…", async (file) => {
  if (!mayReplace()) return;
  showTaxonomy(await upload("taxonomy", file), false);
  const [, stem, extension] = file.name.match(/(.*)(\.[^.]*)$/);
  fileStem = stem;
  $("format").value = PAGE.formats.find((f) => f.extensions.includes(extension.toLowerCase())).name;
});

$("example").onclick = () => {
  const { terms, text } = EXAMPLES[$("language").value];
  fill($("terms"), terms.replaceAll(",", "\n"));
  fill($("text"), text);
};
$("restart").onclick = () => showForm(true);
$("resume").onclick = () => showForm(false);
$("add").onclick = () => $("adder").showModal();
$("adder-cancel").onclick = () => $("adder").close();
$("problem-close").onclick = () => ($("problem").hidden = true);
for (const button of document.querySelectorAll("[data-opens]")) {
  button.onclick = () => $(button.dataset.opens).click();
}
for (const form of [$("start"), $("adder-form")]) {
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
}
$("format").append(...PAGE.formats.map(({ name, title }) => new Option(title, name)));
$("taxonomy-file").accept = PAGE.formats.filter((f) => f.readable).flatMap((f) => f.extensions).join();
