const viewer = new Viewer();
viewer.show(PAGE.taxonomy);
$("title").textContent = document.title;
$("save").onclick = () => {
  const json = JSON.stringify(viewer.model.toJSON(), null, 2);
  download(new Blob([json], { type: "application/json" }), "taxonomy.json");
  viewer.unsaved = false;
};
