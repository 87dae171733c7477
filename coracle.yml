# Generated from the source. `UPDATE_GENERATED=1 cargo test generated` writes it again.
base: luau
globals:
  vec:
    args:
      - type: "..."
        required: false
  print:
    args:
      - type: "..."
        required: false
  scene.spawn:
    args:
      - type: "..."
        required: false
  scene.find:
    args:
      - type: "..."
        required: false
  scene.tagged:
    args:
      - type: "..."
        required: false
  scene.script:
    args:
      - type: "..."
        required: false
  scene.camera:
    args:
      - type: "..."
        required: false
  scene.load:
    args:
      - type: "..."
        required: false
  scene.restart:
    args:
      - type: "..."
        required: false
  scene.name:
    args:
      - type: "..."
        required: false
  scene.list:
    args:
      - type: "..."
        required: false
  scene.get:
    args:
      - type: "..."
        required: false
  scene.set:
    args:
      - type: "..."
        required: false
  scene.read:
    args:
      - type: "..."
        required: false
  scene.write:
    args:
      - type: "..."
        required: false
  action.move_to:
    args:
      - type: "..."
        required: false
  action.move_by:
    args:
      - type: "..."
        required: false
  action.move_along:
    args:
      - type: "..."
        required: false
  action.to:
    args:
      - type: "..."
        required: false
  action.by:
    args:
      - type: "..."
        required: false
  action.follow:
    args:
      - type: "..."
        required: false
  action.wait:
    args:
      - type: "..."
        required: false
  action.call:
    args:
      - type: "..."
        required: false
  action.custom:
    args:
      - type: "..."
        required: false
  action.sequence:
    args:
      - type: "..."
        required: false
  action.parallel:
    args:
      - type: "..."
        required: false
  action.loop:
    args:
      - type: "..."
        required: false
  physics.raycast:
    args:
      - type: "..."
        required: false
  physics.raycast_all:
    args:
      - type: "..."
        required: false
  physics.overlap:
    args:
      - type: "..."
        required: false
  camera.ray:
    args:
      - type: "..."
        required: false
  camera.to_screen:
    args:
      - type: "..."
        required: false
  camera.aspect:
    args:
      - type: "..."
        required: false
  nav.path:
    args:
      - type: "..."
        required: false
  pool.new:
    args:
      - type: "..."
        required: false
  events.on:
    args:
      - type: "..."
        required: false
  events.once:
    args:
      - type: "..."
        required: false
  events.emit:
    args:
      - type: "..."
        required: false
  events.wait:
    args:
      - type: "..."
        required: false
  task.spawn:
    args:
      - type: "..."
        required: false
  task.wait:
    args:
      - type: "..."
        required: false
  task.delay:
    args:
      - type: "..."
        required: false
  task.every:
    args:
      - type: "..."
        required: false
  task.cancel:
    args:
      - type: "..."
        required: false
  ui.panel:
    args:
      - type: "..."
        required: false
  ui.row:
    args:
      - type: "..."
        required: false
  ui.column:
    args:
      - type: "..."
        required: false
  ui.label:
    args:
      - type: "..."
        required: false
  ui.button:
    args:
      - type: "..."
        required: false
  ui.checkbox:
    args:
      - type: "..."
        required: false
  ui.slider:
    args:
      - type: "..."
        required: false
  ui.text_input:
    args:
      - type: "..."
        required: false
  ui.progress:
    args:
      - type: "..."
        required: false
  ui.image:
    args:
      - type: "..."
        required: false
  ui.world_label:
    args:
      - type: "..."
        required: false
  ui.world_bar:
    args:
      - type: "..."
        required: false
  ui.space:
    args:
      - type: "..."
        required: false
  ui.separator:
    args:
      - type: "..."
        required: false
  input.down:
    args:
      - type: "..."
        required: false
  input.pressed:
    args:
      - type: "..."
        required: false
  input.released:
    args:
      - type: "..."
        required: false
  input.axis:
    args:
      - type: "..."
        required: false
  input.pointer:
    args:
      - type: "..."
        required: false
  input.pointer_delta:
    args:
      - type: "..."
        required: false
  input.lock_pointer:
    args:
      - type: "..."
        required: false
  input.wheel:
    args:
      - type: "..."
        required: false
  input.over_ui:
    args:
      - type: "..."
        required: false
  random.range:
    args:
      - type: "..."
        required: false
  random.int:
    args:
      - type: "..."
        required: false
  random.pick:
    args:
      - type: "..."
        required: false
  random.shuffle:
    args:
      - type: "..."
        required: false
  time.now:
    args:
      - type: "..."
        required: false
  time.tick:
    args:
      - type: "..."
        required: false
  time.scale:
    args:
      - type: "..."
        required: false
  time.set_scale:
    args:
      - type: "..."
        required: false
  game.quit:
    args:
      - type: "..."
        required: false
  game.locale:
    args:
      - type: "..."
        required: false
  game.set_fullscreen:
    args:
      - type: "..."
        required: false
  game.fullscreen:
    args:
      - type: "..."
        required: false
  game.show_mods:
    args:
      - type: "..."
        required: false
  debug.pause:
    args:
      - type: "..."
        required: false
  save.get:
    args:
      - type: "..."
        required: false
  save.set:
    args:
      - type: "..."
        required: false
  save.keys:
    args:
      - type: "..."
        required: false
  audio.play:
    args:
      - type: "..."
        required: false
  audio.music:
    args:
      - type: "..."
        required: false
  audio.stop_music:
    args:
      - type: "..."
        required: false
  audio.set_volume:
    args:
      - type: "..."
        required: false
  particles.burst:
    args:
      - type: "..."
        required: false
  test:
    args:
      - type: "..."
        required: false
  assert:
    args:
      - type: "..."
        required: false
