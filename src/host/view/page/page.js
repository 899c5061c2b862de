// The page holds all that the user has chosen, and sends it with each request. The server renders only when asked.
// Text from the server goes into the page through textContent and value alone, so it can never become markup.

const element = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const canvas = element("picture");

let scene = { version: 0 };
let sceneCamera = null; // The scene's own camera, at the time that is shown.
let userCamera = null; // It is null until the user moves the camera.

// The camera

const plus = (a, b, factor = 1) => a.map((x, i) => x + factor * b[i]);
const scaled = (a, factor) => a.map((x) => x * factor);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const normalized = (a) => scaled(a, 1 / Math.hypot(...a));
const clamp = (x, least, most) => Math.min(Math.max(x, least), most);

function axesOf(camera) {
  const offset = plus(camera.position, camera.look_at, -1);
  const back = normalized(offset);
  const right = normalized(cross(camera.up, back));
  return { distance: Math.hypot(...offset), back, right, up: cross(back, right) };
}

// In orbit and pan, dx and dy are in heights of the picture.
function orbit(camera, dx, dy) {
  const { distance, back, right } = axesOf(camera);
  const pole = normalized(camera.up);
  const polar = clamp(Math.acos(clamp(dot(back, pole), -1, 1)) - Math.PI * dy, 0.01, Math.PI - 0.01);
  const level = plus(scaled(cross(right, pole), Math.cos(Math.PI * dx)), right, -Math.sin(Math.PI * dx));
  const direction = plus(scaled(pole, Math.cos(polar)), level, Math.sin(polar));
  return { position: plus(camera.look_at, direction, distance) };
}

function pan(camera, dx, dy) {
  const { distance, right, up } = axesOf(camera);
  const height = camera.height ?? 2 * distance * Math.tan((camera.fov * Math.PI) / 360);
  const step = plus(scaled(right, -dx * height), up, dy * height);
  return { position: plus(camera.position, step), look_at: plus(camera.look_at, step) };
}

function zoom(camera, factor) {
  if (camera.height) return { height: camera.height * factor };
  const { distance, back } = axesOf(camera);
  return { position: plus(camera.look_at, back, distance * factor) };
}

// Returns a scene file's "camera". Its points are rounded to a millionth of the distance between them.
function cameraText(camera) {
  const digits = clamp(6 - Math.floor(Math.log10(axesOf(camera).distance)), 0, 20);
  const text = (key, value) => {
    if (!Array.isArray(value)) return Number(value.toPrecision(7));
    return `[${value.map((x) => (key === "up" || key === "shift" ? x : Number(x.toFixed(digits)))).join(", ")}]`;
  };
  const keys = ["position", "look_at", "up", "fov", "height", "aperture", "focus_distance", "shift"];
  return `{${keys.filter((key) => key in camera).map((key) => `"${key}": ${text(key, camera[key])}`).join(", ")}}`;
}

// Frames

// Returns the status and the image file of a frame, or null if a later request has taken its place.
async function fetchFrame(more) {
  const request = {
    camera: userCamera ? cameraText(userCamera) : undefined,
    time: element("time").valueAsNumber / scene.fps,
    pass: element("pass").value,
    exposure: element("exposure").valueAsNumber,
    denoise: element("denoise").checked,
    ...more,
  };
  const response = await fetch(`frame?request=${encodeURIComponent(JSON.stringify(request))}`);
  if (!response.ok) throw new Error(await response.text());
  if (response.status === 204) return null;
  const bytes = new Uint8Array(await response.arrayBuffer());
  const end = bytes.indexOf(10);
  return { ...JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), file: new Blob([bytes.subarray(end + 1)]) };
}

async function draw(frame, isWanted) {
  const bitmap = await createImageBitmap(frame.file);
  if (isWanted()) {
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "copy";
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    sceneCamera = frame.camera;
    const rays = (frame.rays_per_second / 1e6).toPrecision(3);
    element("status").value = `${Math.floor(frame.samples)} of ${scene.spp} samples · ${Number(rays)} million rays/s`;
    element("camera").value = `"camera": ${cameraText(userCamera ?? sceneCamera)}`;
  }
  bitmap.close();
}

function report(error) {
  element("failure").textContent = error.message;
}

let changes = 0; // Each change by the user ends the refinement that was under way.
let previewing = false;

// Steps grow longer, so that the first pictures come soon, and little time goes into sending the later ones.
async function refine() {
  const own = changes;
  const isWanted = () => own === changes;
  let [epoch, seconds] = [undefined, 0.05];
  while (isWanted()) {
    const start = performance.now();
    const frame = await fetchFrame({ epoch, seconds });
    if (!frame) return;
    await draw(frame, isWanted);
    if (frame.done) return;
    const overhead = (performance.now() - start) / 1000 - seconds;
    seconds = clamp(Math.max(Math.min(2 * seconds, 1), overhead), 0, 10);
    epoch = frame.epoch;
    while (document.hidden) await pause(200);
  }
}

// One preview is under way at a time, and the next shows all that changed meanwhile.
async function previewUntilRest() {
  let shown;
  previewing = true;
  try {
    while (shown !== changes) {
      shown = changes;
      await draw(await fetchFrame({ preview: true }), () => true);
    }
  } finally {
    previewing = false;
  }
  await pause(100);
  if (shown === changes) await refine();
}

// A change that leaves the samples valid needs no preview.
function changed({ preview }) {
  ++changes;
  element("failure").textContent = "";
  element("exposure").nextSibling.value = element("exposure").valueAsNumber.toFixed(1);
  element("time").nextSibling.value = `${(element("time").valueAsNumber / scene.fps).toFixed(2)} s`;
  if (scene.version > 0 && !previewing) (preview ? previewUntilRest() : refine()).catch(report);
}

async function save(format) {
  ++changes;
  const frame = await fetchFrame({ format });
  if (!frame) throw new Error("The view changed before the picture was saved.");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(frame.file);
  link.download = `${scene.title}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  changed({ preview: false });
}

// The scene

// What the user has chosen stays, unless the file has changed the same thing.
function takeUp(next) {
  const differs = (key) => JSON.stringify(next[key]) !== JSON.stringify(scene[key]);
  if (scene.version === 0) {
    element("pass").replaceChildren(...next.passes.map((name) => new Option(name)));
    element("denoise").checked = next.denoise;
  }
  if (differs("camera")) [userCamera, sceneCamera] = [null, next.camera];
  if (differs("exposure")) {
    Object.assign(element("exposure"), { min: next.exposure - 8, max: next.exposure + 8, value: next.exposure });
  }
  if (differs("width") || differs("height")) Object.assign(canvas, { width: next.width, height: next.height });
  element("time").max = Math.max(Math.ceil(next.duration * next.fps - 1e-6) - 1, 0);
  element("time").parentElement.hidden = next.duration === 0;
  element("warnings").textContent = next.warnings.join("\n");
  scene = next;
  changed({ preview: true });
}

async function watchScene() {
  for (; ; await pause(300)) {
    const next = await fetch("scene").then((response) => response.json()).catch(() => null);
    const error = next?.error ?? "cutrace does not answer. If it was started again, open its new address.";
    // Setting the same text again would undo a selection that the user is about to copy.
    if (element("error").textContent !== error) element("error").textContent = error;
    if (!next) continue;
    document.title = element("title").textContent = next.title;
    if (next.version !== scene.version) takeUp(next);
  }
}

// The controls

function moveCamera(move, ...amounts) {
  const camera = userCamera ?? sceneCamera;
  if (!camera) return;
  userCamera = { ...camera, ...move(camera, ...amounts) };
  changed({ preview: true });
}

let pointer = null;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointer = event;
};
canvas.onlostpointercapture = () => (pointer = null);
canvas.onpointermove = (event) => {
  if (event.pointerId !== pointer?.pointerId) return;
  const height = Math.min(canvas.clientHeight, (canvas.clientWidth * canvas.height) / canvas.width);
  const [dx, dy] = [(event.clientX - pointer.clientX) / height, (event.clientY - pointer.clientY) / height];
  pointer = event;
  if (dx || dy) moveCamera(event.shiftKey || event.buttons > 1 ? pan : orbit, dx, dy);
};
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.onwheel = (event) => {
  event.preventDefault();
  moveCamera(zoom, Math.exp(clamp(event.deltaY, -200, 200) / 1000));
};

element("time").oninput = () => changed({ preview: true });
for (const id of ["pass", "exposure", "denoise"]) element(id).oninput = () => changed({ preview: false });
for (const id of ["failure", "warnings"]) element(id).onclick = () => (element(id).textContent = "");
for (const format of ["png", "exr"]) element(`save-${format}`).onclick = () => save(format).catch(report);
element("copy").onclick = () => {
  element("camera").select();
  navigator.clipboard?.writeText(element("camera").value).catch(report);
};
element("reset").onclick = () => {
  userCamera = null;
  changed({ preview: true });
};

watchScene();
