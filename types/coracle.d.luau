-- Coracle's API, for completion and type checks. Generated from the source. `UPDATE_GENERATED=1 cargo test generated` writes it again.

--- A CSS name, "#rrggbb", "#rrggbbaa", or three or four numbers from 0 to 1, in sRGB.
export type Color = string | vector | { number }

--- A reusable description of a change over time.
export type Action = { __action: true }

--- How a run ended. A newer run that moves the same field replaces an older one.
export type Outcome = "finished" | "cancelled" | "replaced" | "destroyed"

--- A click, followed to the nearest solid collider as it was drawn. On a miss the first three are nil.
export type Click = { entity: Entity?, point: vector?, normal: vector?, origin: vector, direction: vector, button: "left" | "right" | "middle" }

--- Where a ray or a move met a collider.
export type Hit = { entity: Entity, point: vector, normal: vector, distance: number }

--- The normal points from the other entity to this one. `speed` is how fast they were closing.
export type Contact = { point: vector, normal: vector, speed: number }

--- A scene, for a menu.
export type Listing = { name: string, title: string }

--- The counts of a pool's entities.
export type PoolStats = { live: number, free: number, created: number }

--- A widget, for a test.
export type WidgetInfo = { kind: string, id: string?, text: string, enabled: boolean }

--- The scene's settings that affect play.
export type Settings = {
	--- Its name in menus. It is not inherited, and the default is the scene's name.
	read title: (string)?,
	--- `scene.list` sorts by this, and then by name. It is not inherited.
	read order: (number | false)?,
	--- The acceleration of bodies.
	read gravity: (vector)?,
}

--- The scene's settings that affect the picture.
export type Environment = {
	--- What is behind everything: one colour, or a gradient.
	read sky: (Sky | Color)?,
	--- Haze that grows with distance.
	read fog: (Fog | false)?,
	--- How strongly the sky lights every surface.
	read ambient: (number)?,
	--- Multiplies all light before tone mapping.
	read exposure: (number)?,
	--- Whether bright light rolls off to white in place of clipping.
	read tone_mapping: (boolean)?,
}

--- A gradient from straight up to straight down.
export type Sky = {
	--- The colour overhead.
	read top: (Color)?,
	--- The colour at eye level.
	read horizon: (Color)?,
	--- The colour below, unless fog hides it.
	read ground: (Color)?,
}

--- Haze between two distances from the camera.
export type Fog = {
	--- The sky's horizon, unless given.
	read color: (Color | false)?,
	--- Where it begins, in metres.
	read near: (number)?,
	--- Where it hides everything.
	read far: (number)?,
}

--- An entity's fields, the same in RON and in Lua.
export type Fields = {
	--- For `scene.find`, and for merging with an inherited entity.
	read name: (string | false)?,
	--- For `scene.tagged` and `has_tag`. They add to inherited ones.
	read tags: ({ string })?,
	--- In metres, in the parent's space.
	read position: (vector)?,
	--- Pitch, yaw and roll in degrees. Yaw applies first, then pitch, then roll.
	read rotation: (vector)?,
	--- A point in the world to face, in place of `rotation`.
	read look_at: (vector | false)?,
	--- One number, or three.
	read scale: (number | vector)?,
	--- Hiding an entity hides its children. Its collider stays.
	read visible: (boolean)?,
	--- "cube", "sphere", "cylinder", "capsule", "cone", "plane", "quad", or the path of a glTF file.
	read mesh: (string | false)?,
	--- A CSS name, "#rrggbb", "#rrggbbaa", or three or four numbers from 0 to 1.
	read color: (Color)?,
	--- How its surface looks.
	read material: (Material | false)?,
	--- A clip of its model that loops from the start.
	read animation: (string | false)?,
	--- Its shape for clicks and physics.
	read collider: (Collider | false)?,
	--- Makes it fall and fly.
	read body: (Body | false)?,
	--- The name of its script.
	read script: (string | false)?,
	--- Values for the props that its script declares.
	read props: ({ [string]: any } | false)?,
	--- Makes it a camera.
	read camera: (Camera | false)?,
	--- Makes it a light.
	read light: (Light | false)?,
	--- Makes it give off particles.
	read particles: (Emitter | false)?,
	read prefab: string?,
	read parent: (Entity | false)?,
	read children: { any }?,
	read remove: boolean?,
}

--- How a surface looks. Its colour and transparency are the entity's `color`.
export type Material = {
	--- A PNG or JPEG, multiplied by the colour.
	read texture: (string | false)?,
	--- The part of the texture to use: x, y, width and height in pixels, or in fractions if none is above 1.
	read region: ({ number } | false)?,
	--- Cuts the texture, or its region, into this many columns and rows of frames.
	read sheet: (vector | { number } | false)?,
	--- Which frame of the sheet shows, from 0, row by row. It is rounded down, and wraps round.
	read frame: (number)?,
	--- Plays the sheet's frames in a loop, this many each second.
	read fps: (number)?,
	--- How many frames `fps` plays, starting at `frame`. The default is the whole sheet.
	read frames: (number | false)?,
	--- Mirrors the texture left to right.
	read flip_x: (boolean)?,
	--- Mirrors the texture top to bottom.
	read flip_y: (boolean)?,
	--- How many times the texture repeats, across and down.
	read tiling: (vector | { number })?,
	--- "nearest" keeps pixel art crisp.
	read filter: ("linear" | "nearest")?,
	--- Shows the exact colour, whatever the light.
	read unlit: (boolean)?,
	--- From polished to matt.
	read roughness: (number)?,
	--- From plastic to metal.
	read metal: (number)?,
	--- Light that the surface gives off.
	read emission: (Color)?,
	--- Multiplies the emission.
	read emission_strength: (number)?,
	--- Makes the surface solid where its alpha is at least this, and leaves out the rest.
	read cutout: (number | false)?,
	--- Adds its light to what is behind, as a flame does.
	read additive: (boolean)?,
	--- Draws the inside too. Planes and quads always have two sides.
	read double_sided: (boolean)?,
	--- Whether it casts a shadow.
	read shadows: (boolean)?,
	--- Under an orthographic camera, a higher order covers a lower one. In perspective it sorts transparent things.
	read order: (number)?,
	--- The game's own WGSL file, such as "shaders/water.wgsl".
	read shader: (string | false)?,
	--- Values for the shader, by name.
	read params: ({ [string]: any })?,
}

--- The shape that clicks and rays hit, bodies collide with and triggers detect. It scales with its entity.
export type Collider = {
	--- A capsule or a cylinder stands along y.
	read shape: ("box" | "sphere" | "capsule" | "cylinder")?,
	--- A box's full width, height and depth.
	read size: (number | vector)?,
	--- The radius of a sphere, a capsule or a cylinder.
	read radius: (number)?,
	--- The full height of a capsule or a cylinder. The default fits the mesh: 2 for a capsule, 1 for a cylinder.
	read height: (number | false)?,
	--- Its centre, in the entity's space.
	read offset: (vector)?,
	--- A trigger stops nothing, and reports what enters and leaves it.
	read trigger: (boolean)?,
	--- It stops only what comes down on its top, as a ledge that can be jumped through does.
	read one_way: (boolean)?,
	--- Entities with any of these tags do not collide with it, and neither triggers the other.
	read ignore: ({ string })?,
}

--- Makes an entity fly under gravity. With a collider too, it stops on solids that have no body.
export type Body = {
	--- In metres a second, in the world's space.
	read velocity: (vector)?,
	--- Multiplies the scene's gravity.
	read gravity_scale: (number)?,
	--- Slows it in flight: the speed falls by a factor of e in `1 / drag` seconds.
	read drag: (number)?,
	--- Slows it while it slides on a solid, as a coefficient of friction.
	read friction: (number)?,
	--- The part of its speed that it keeps when it rebounds.
	read bounce: (number)?,
}

--- A camera looks along its entity's forward.
export type Camera = {
	--- The vertical field of view, in degrees.
	read fov: (number)?,
	--- The full height of the view in metres. Setting it makes the camera orthographic, and `false` undoes that.
	read ortho_height: (number | false)?,
	--- Nothing nearer is drawn through a perspective camera.
	read near: (number)?,
	--- Nothing farther is drawn.
	read far: (number)?,
}

--- A light. A sun shines along its entity's forward.
export type Light = {
	--- A sun lights the whole scene; a point lights what is near.
	read kind: ("sun" | "point")?,
	--- The light's colour.
	read color: (Color)?,
	--- 1 is a good daylight, or a good lamp.
	read intensity: (number)?,
	--- How far a point light reaches, in metres.
	read range: (number)?,
	--- Whether a sun casts shadows.
	read shadows: (boolean)?,
}

--- Particles, from an entity or in one burst.
export type Emitter = {
	--- How many a burst makes.
	read count: (number)?,
	--- How many an entity makes each second.
	read rate: (number)?,
	--- How long each lasts, in seconds.
	read lifetime: (number)?,
	--- How fast each starts.
	read speed: (number)?,
	--- The middle of the spray, in the entity's space.
	read direction: (vector)?,
	--- How far from `direction` they may go, in degrees.
	read spread: (number)?,
	--- Their acceleration.
	read gravity: (vector)?,
	--- How quickly they slow down, per second.
	read drag: (number)?,
	--- They start anywhere within this many metres.
	read radius: (number)?,
	--- Each one's speed, size and lifetime are less by up to this share.
	read variation: (number)?,
	--- Their width at birth, in metres.
	read size: (number)?,
	--- Their width at the end. The default is `size`.
	read end_size: (number | false)?,
	--- Their colour at birth.
	read color: (Color)?,
	--- Their colour at the end. The default is `color`, faded out.
	read end_color: (Color | false)?,
	--- A PNG or JPEG, in place of the soft dot.
	read texture: (string | false)?,
	--- Adds their light to what is behind, as sparks do.
	read additive: (boolean)?,
	--- Where they lie among sprites, as a material's `order`.
	read order: (number)?,
}

--- The pace of a move or a tween. Give `speed` or `duration`.
export type MoveOptions = {
	--- In units a second. The distance is measured when the move begins.
	read speed: (number | false)?,
	--- In seconds.
	read duration: (number | false)?,
	--- How it speeds up and slows down.
	read ease: ("linear" | "quad_in" | "quad_out" | "quad_in_out" | "cubic_in" | "cubic_out" | "cubic_in_out" | "quart_in" | "quart_out" | "quart_in_out" | "quint_in" | "quint_out" | "quint_in_out" | "sine_in" | "sine_out" | "sine_in_out" | "expo_in" | "expo_out" | "expo_in_out" | "circ_in" | "circ_out" | "circ_in_out" | "back_in" | "back_out" | "back_in_out" | "elastic_in" | "elastic_out" | "elastic_in_out" | "bounce_in" | "bounce_out" | "bounce_in_out")?,
	--- Whether it turns about y to face the way that it goes.
	read face: (boolean)?,
}

--- The fields that actions can move.
export type Tweened = {
	--- In the parent's space.
	read position: (vector | false)?,
	--- In degrees. Angles do not wrap: from 0 to 350 is a turn of 350 degrees, and not of 10 the other way.
	read rotation: (vector | false)?,
	--- One number, or three.
	read scale: (number | vector | false)?,
	--- Any colour. A vector leaves `alpha` as it is.
	read color: (Color | false)?,
	--- The colour's alpha alone.
	read alpha: (number | false)?,
}

--- How to follow.
export type FollowOptions = {
	--- In units a second. It must be given.
	read speed: (number | false)?,
	--- It finishes once it is this near. Without it, or inside a loop, it follows for ever.
	read stop_at: (number | false)?,
	--- Whether it turns about y to face the target.
	read face: (boolean)?,
}

--- How to repeat.
export type LoopOptions = {
	--- How many passes. Under `yoyo`, there and back is two.
	read times: (number | false)?,
	--- Whether every second pass plays backward.
	read yoyo: (boolean)?,
}

--- How a clip plays.
export type ClipOptions = {
	--- Whether it starts over at its end. If not, it holds its last pose.
	read loop: (boolean)?,
	--- The seconds in which it takes over from the clip before.
	read fade: (number)?,
	--- Multiplies its pace.
	read speed: (number)?,
}

--- What a ray or an overlap sees.
export type QueryOptions = {
	--- How far a ray reaches.
	read distance: (number | false)?,
	--- Only entities with this tag.
	read tag: (string | false)?,
	--- An entity with its children, a tag, or a list of those, to pass through.
	read ignore: (Entity | string | { any })?,
	--- Whether triggers count too.
	read triggers: (boolean)?,
}

--- Which solids a path avoids, and by how much.
export type PathOptions = {
	--- How far it stays from solids.
	read radius: (number)?,
	--- Only solids with this tag are in the way.
	read tag: (string | false)?,
}

--- A pool's sizes.
export type PoolOptions = {
	--- How many to make room for at once.
	read prewarm: (number)?,
	--- The most entities that may be in play at one time.
	read max: (number | false)?,
}

--- A box of widgets, one above the other. It scrolls if it is taller than the screen.
export type Panel = {
	--- Where on the screen it sits. Panels with one anchor stack.
	read anchor: ("top_left" | "top" | "top_right" | "left" | "center" | "right" | "bottom_left" | "bottom" | "bottom_right")?,
	--- Moves it right and down.
	read offset: (vector | { number })?,
	--- A fixed width, at which text wraps.
	read width: (number | false)?,
	--- How its widgets line up. It follows the anchor unless given.
	read align: ("left" | "center" | "right" | false)?,
	--- Whether it has a box behind it. Without one, only its controls take clicks.
	read background: (boolean)?,
	--- The colour of the box, in place of the theme's.
	read color: (Color | false)?,
	--- Dims the game, takes every click, and puts the keyboard and pad on this panel's controls.
	read modal: (boolean)?,
}

--- How text looks.
export type TextStyle = {
	--- Its height, in place of the theme's.
	read size: (number | false)?,
	--- Its colour, in place of the theme's.
	read color: (Color | false)?,
	--- Heavier strokes.
	read bold: (boolean)?,
}

--- A button's options.
export type ButtonOptions = {
	--- Names it in tests and replays, whatever its text. The default is the text.
	read id: (string | false)?,
	--- A disabled button is dimmed and cannot be pressed.
	read enabled: (boolean)?,
	--- Draws it in the theme's accent colour.
	read primary: (boolean)?,
	--- Its least width.
	read width: (number | false)?,
}

--- The options of a checkbox or a text field.
export type ControlOptions = {
	--- Names it in tests and replays, whatever its text. The default is the text.
	read id: (string | false)?,
	--- A disabled control is dimmed and cannot be changed.
	read enabled: (boolean)?,
}

--- A slider's options.
export type SliderOptions = {
	--- Names it in tests and replays, whatever its text. The default is the text.
	read id: (string | false)?,
	--- A disabled slider is dimmed and cannot be moved.
	read enabled: (boolean)?,
	--- The value at the left end.
	read min: (number)?,
	--- The value at the right end.
	read max: (number)?,
	--- The value moves in multiples of this.
	read step: (number | false)?,
}

--- A progress bar's options.
export type ProgressOptions = {
	--- Shown on the bar.
	read text: (string | false)?,
	--- The colour of the filled part, in place of the theme's accent.
	read color: (Color | false)?,
	--- The bar's width.
	read width: (number)?,
}

--- The look of a bar that hangs in the world.
export type BarOptions = {
	--- The colour of the filled part, in place of the theme's accent.
	read color: (Color | false)?,
	--- The bar's width.
	read width: (number)?,
}

--- An image's options. With one side given, the other keeps the proportions.
export type ImageOptions = {
	--- Its width on screen.
	read width: (number | false)?,
	--- Its height on screen.
	read height: (number | false)?,
	--- The part of the image to show, as in a material.
	read region: ({ number } | false)?,
	--- "nearest" keeps pixel art crisp.
	read filter: ("linear" | "nearest")?,
	--- Multiplies the image.
	read color: (Color)?,
}

--- How a sound plays.
export type Sound = {
	--- Multiplies the file's loudness.
	read volume: (number)?,
	--- Multiplies the speed and the pitch.
	read pitch: (number)?,
	--- Plays until it is stopped or the scene ends.
	read loop: (boolean)?,
	--- A point in the world, heard from the camera.
	read position: (vector | false)?,
}

--- How music plays.
export type MusicOptions = {
	--- Multiplies the file's loudness.
	read volume: (number)?,
}

--- Overall loudness. One that is left out goes back to 1.
export type Volumes = {
	--- Multiplies every `audio.play`.
	read effects: (number)?,
	--- Multiplies the music.
	read music: (number)?,
}

--- How a test loads a scene.
export type LoadOptions = {
	--- The seed of the random numbers.
	read seed: (number)?,
	--- Overrides the scene's props.
	read props: ({ [string]: any })?,
	--- What `game.locale` gives.
	read locale: (string)?,
	--- The screen's width over its height.
	read aspect: (number)?,
}

--- Makes a vector. Luau's `vector` library has `magnitude`, `normalize`, `dot`, `cross` and more.
declare vec: (x: number, y: number, z: number?) -> vector

declare scene: {
	--- Creates an entity from a prefab, from fields, or from both. The fields are those of a scene file, and `parent`. Its script's `init` runs before this returns.
	spawn: (prefab_or_fields: string | Fields, fields: Fields?) -> Entity,
	--- The oldest entity with this name, or nil.
	find: (name: string) -> Entity?,
	--- The entities with this tag, oldest first, in a new list.
	tagged: (tag: string) -> { Entity },
	--- The `self` of the scene's own script, or nil.
	script: () -> any,
	--- The camera in use: the oldest that is visible.
	camera: () -> Entity,
	--- Loads a scene at the end of this tick. `props` overrides the props in the scene's file.
	load: (name: string, props: { [string]: any }?) -> (),
	--- Loads this scene again, with the same props and new random numbers.
	restart: () -> (),
	--- The name of this scene.
	name: () -> string,
	--- The scenes whose names start with the prefix, mods' too, sorted by `order` and then by name.
	list: (prefix: string?) -> { Listing },
	--- One of the scene's own settings. A path such as "sky.top" reads a field inside a setting.
	get: (field: string) -> any,
	--- Changes the scene's own settings.
	set: (fields: Settings & Environment) -> (),
	--- One field of every entity in a list, far faster than one by one. It fills `into`, if given.
	read: (entities: { Entity }, field: string, into: { any }?) -> { any },
	--- Sets one field of every entity in a list, from a list of the same length.
	write: (entities: { Entity }, field: string, values: { any }) -> (),
}

export type Entity = {
	--- Its name, or nil.
	name: string?,
	--- In metres, in the parent's space.
	position: vector,
	--- Pitch, yaw and roll in degrees. It reads back as written.
	rotation: vector,
	--- Reads as a vector. One number can be assigned too.
	scale: any,
	--- Reads as a vector of red, green and blue. Any colour can be assigned; a vector leaves `alpha` as it is.
	color: any,
	--- From 0, which is clear, to 1.
	alpha: number,
	--- Hiding an entity hides its children too.
	visible: boolean,
	--- Its body's velocity, in the world's space. Without a body it reads as zero and cannot be set.
	velocity: vector,
	--- Setting it keeps the entity's position, rotation and scale in the world.
	parent: Entity?,
	--- Its position in the world.
	world_position: vector,
	--- Its -z axis in the world. Read-only.
	forward: vector,
	--- Its +x axis in the world. Read-only.
	right: vector,
	--- Its +y axis in the world. Read-only.
	up: vector,
	--- False once it is destroyed or released. Read-only.
	alive: boolean,
	--- Its script's `self`, or nil. Read-only.
	script: any,
	--- What it stands on, or nil. Read-only.
	ground: Entity?,
	--- Changes any of the fields that a scene file has. Components merge, and `false` drops one.
	set: (self: Entity, fields: Fields) -> (),
	--- Any field that a scene file has. A path such as "body.bounce" reads a field of a component.
	get: (self: Entity, field: string) -> any,
	--- Destroys it and its children, or returns it to its pool. A second call does nothing.
	destroy: (self: Entity) -> (),
	--- Whether it has this tag.
	has_tag: (self: Entity, tag: string) -> boolean,
	--- Gives it a tag.
	add_tag: (self: Entity, tag: string) -> (),
	--- Takes a tag away.
	remove_tag: (self: Entity, tag: string) -> (),
	--- Its nearest descendant with this name, or nil. "arm/hand" goes down step by step.
	find: (self: Entity, name: string) -> Entity?,
	--- Its children, in a new list.
	children: (self: Entity) -> { Entity },
	--- Turns it so that its `forward` points at a point in the world.
	look_at: (self: Entity, point: vector) -> (),
	--- Moves it in the world's space, sliding along solids. Returns `blocker, hit`, or nil if nothing blocked it.
	move: (self: Entity, delta: vector) -> (Entity?, Hit?),
	--- Sets `position` as a jump. Triggers along the way do not fire, and the move is not interpolated on screen.
	teleport: (self: Entity, position: vector) -> (),
	--- Starts an action. `on_end` is called with the outcome, however the run ends.
	run: (self: Entity, action: Action, on_end: ((outcome: Outcome) -> ())?) -> Run,
	--- Cancels all of its runs.
	cancel_actions: (self: Entity) -> (),
	--- Plays a clip of its model, fading from the one before. The run of a clip that does not loop ends with the clip.
	animate: (self: Entity, clip: string, options: ClipOptions?) -> Run,
}

declare action: {
	--- Moves to a point in the parent's space.
	move_to: (point: vector, options: MoveOptions) -> Action,
	--- Moves by an offset from wherever the move begins.
	move_by: (offset: vector, options: MoveOptions) -> Action,
	--- Moves through points in turn, at one pace over the whole path.
	move_along: (points: { vector }, options: MoveOptions) -> Action,
	--- Tweens the given fields to new values, all at the same time.
	to: (fields: Tweened, options: MoveOptions) -> Action,
	--- Adds to `position`, `rotation` or `scale`.
	by: (fields: Tweened, options: MoveOptions) -> Action,
	--- Moves toward an entity, wherever that goes. It is cancelled if the target dies.
	follow: (target: Entity, options: FollowOptions) -> Action,
	--- Does nothing for some seconds.
	wait: (seconds: number) -> Action,
	--- Calls a function, and takes no time. The function may wait without holding up the action.
	call: (fn: (entity: Entity) -> ()) -> Action,
	--- Calls a function every tick, until it returns true.
	custom: (fn: (entity: Entity, elapsed: number, dt: number) -> boolean?) -> Action,
	--- Runs the actions one after another. If one ends partway through a tick, the next gets the rest of the tick.
	sequence: (actions: { Action }) -> Action,
	--- Runs the actions at the same time, and ends when all of them have ended.
	parallel: (actions: { Action }) -> Action,
	--- Repeats an action, for ever by default.
	loop: (action: Action, options: LoopOptions?) -> Action,
}

export type Run = {
	--- "running", or how it ended. Read-only.
	status: "running" | Outcome,
	--- Multiplies its pace. At 0 it holds still.
	speed: number,
	--- Waits until it ends, and returns how.
	wait: (self: Run) -> Outcome,
	--- Ends it where it is.
	cancel: (self: Run) -> (),
	--- Jumps to its end, making the calls on the way. An endless loop completes its present pass.
	finish: (self: Run) -> (),
}

declare physics: {
	--- The nearest hit along a ray, or nil. It skips any collider that the ray starts inside.
	raycast: (origin: vector, direction: vector, options: QueryOptions?) -> Hit?,
	--- Every hit along a ray, nearest first.
	raycast_all: (origin: vector, direction: vector, options: QueryOptions?) -> { Hit },
	--- The entities whose colliders touch a sphere, nearest first.
	overlap: (centre: vector, radius: number, options: QueryOptions?) -> { Entity },
}

declare camera: {
	--- The origin and direction of the ray through a screen point. Screen points run from 0 to 1, from the top left.
	ray: (x: number, y: number) -> (vector, vector),
	--- Returns `x, y, depth` for a point of the world. `x` and `y` are its screen point. `depth` is how far it is in front of the camera, and is negative behind the camera.
	to_screen: (point: vector) -> (number, number, number),
	--- The screen's width over its height.
	aspect: () -> number,
}

declare nav: {
	--- Points on the ground plane that lead around the solids, or nil. A blocked goal moves to the nearest free point.
	path: (from: vector, to: vector, options: PathOptions?) -> { vector }?,
}

declare pool: {
	--- A pool of entities made from a prefab or from fields. When its script ends, so do its entities.
	new: (prefab_or_fields: string | Fields, options: PoolOptions?) -> Pool,
}

export type Pool = {
	--- An entity that cannot be told from a fresh one, with a new `self`. Nil if the pool is at its `max`.
	get: (self: Pool, fields: Fields?) -> Entity?,
	--- Takes an entity back, as `destroy` does. Its handle is dead from then on.
	release: (self: Pool, entity: Entity) -> (),
	--- Takes back all of its entities.
	release_all: (self: Pool) -> (),
	--- How many entities are in play, how many are ready for reuse, and how many it has had to create.
	stats: (self: Pool) -> PoolStats,
}

declare events: {
	--- Calls a function at each emit, until the subscription is cancelled or its script ends.
	on: (name: string, handler: (...any) -> ...any) -> Subscription,
	--- Calls a function at the next emit only.
	once: (name: string, handler: (...any) -> ...any) -> Subscription,
	--- Runs the handlers now, in the order in which they subscribed. One that waits does not hold up the rest.
	emit: (name: string, ...any) -> (),
	--- Waits for an emit, and returns its arguments. After the timeout, it returns nothing.
	wait: (name: string, timeout: number?) -> ...any,
}

export type Subscription = {
	--- Stops its handler from running, even in an emit that is under way.
	cancel: (self: Subscription) -> (),
}

declare task: {
	--- Runs a function now, up to its first wait, and then returns. The function continues when its wait is over.
	spawn: (fn: (...any) -> ...any, ...any) -> Task,
	--- Waits some seconds of game time, or until the next tick. Returns the time that passed.
	wait: (seconds: number?) -> number,
	--- Calls a function once, after some seconds.
	delay: (seconds: number, fn: () -> ...any) -> Task,
	--- Calls a function after each interval, with no drift.
	every: (seconds: number, fn: () -> ...any) -> Task,
	--- Stops a task or a timer. Nil, or one that has ended, is ignored.
	cancel: (handle: Task?) -> (),
}

export type Task = {
	--- The same as `task.cancel`.
	cancel: (self: Task) -> (),
}

declare ui: {
	--- A box that holds the widgets that its function adds. Widgets outside any panel go to the top left.
	panel: (options: Panel, contents: () -> ()) -> (),
	--- Puts widgets side by side.
	row: (contents: () -> ()) -> (),
	--- Puts widgets one above the other, inside a row.
	column: (contents: () -> ()) -> (),
	--- Shows text.
	label: (text: string | number, style: TextStyle?) -> (),
	--- Returns true in the tick after it was pressed.
	button: (text: string, options: ButtonOptions?) -> boolean,
	--- Returns its value, changed or not.
	checkbox: (text: string, checked: boolean, options: ControlOptions?) -> boolean,
	--- Returns its value, changed or not.
	slider: (text: string, value: number, options: SliderOptions?) -> number,
	--- Returns `value, submitted`: its text, changed or not, and whether Enter was pressed in it.
	text_input: (text: string, value: string, options: ControlOptions?) -> (string, boolean),
	--- A bar, filled from 0 to 1.
	progress: (fraction: number, options: ProgressOptions?) -> (),
	--- Shows a PNG or a JPEG.
	image: (path: string, options: ImageOptions?) -> (),
	--- Text that hangs at a point of the world.
	world_label: (position: vector | Entity, text: string | number, style: TextStyle?) -> (),
	--- A small bar, filled from 0 to 1, that hangs at a point of the world.
	world_bar: (position: vector | Entity, fraction: number, options: BarOptions?) -> (),
	--- A gap, in points.
	space: (points: number?) -> (),
	--- A thin line.
	separator: () -> (),
}

declare input: {
	--- Whether a key, a mouse or pad button, or a name bound in `game.ron` is held.
	down: (name: string) -> boolean,
	--- Whether the button went down in this tick.
	pressed: (name: string) -> boolean,
	--- Whether the button came up in this tick.
	released: (name: string) -> boolean,
	--- From -1 to 1, unsmoothed. "horizontal" and "vertical" are WASD, the arrows and the left stick; "look_horizontal" and "look_vertical" are the right stick. Right and up are positive.
	axis: (name: string) -> number,
	--- Where the pointer is: x and y from 0 to 1, from the top left.
	pointer: () -> (number, number),
	--- How far the pointer moved in this tick: x and y, in the units of `input.pointer`. While it is locked, the screen counts as 720 pixels high at any size.
	pointer_delta: () -> (number, number),
	--- Hides the pointer and holds it in the middle, for mouse look. Loading a scene frees it.
	lock_pointer: (on: boolean) -> (),
	--- The notches that the wheel turned in this tick. Away from the user is positive.
	wheel: () -> number,
	--- Whether the pointer is over the UI.
	over_ui: () -> boolean,
}

declare random: {
	--- A number between two others. It follows the run's seed, as `math.random` does.
	range: (low: number, high: number) -> number,
	--- A whole number. Both ends are possible.
	int: (low: number, high: number) -> number,
	--- One item of a list, or nil if it is empty.
	pick: <T>(list: { T }) -> T,
	--- Shuffles a list in place, and returns it.
	shuffle: <T>(list: { T }) -> { T },
}

declare time: {
	--- Seconds of game time since the scene began.
	now: () -> number,
	--- Ticks since the scene began, paused ones too. The first is 1, and `init` sees 0.
	tick: () -> number,
	--- What `dt` is multiplied by.
	scale: () -> number,
	--- Sets the number that `dt` is multiplied by, from the next tick. At 0 only `input`, `ui` and `time.tick` go on. Loading a scene resets it.
	set_scale: (scale: number) -> (),
}

declare game: {
	--- Closes the game at the end of this tick.
	quit: () -> (),
	--- The player's language, as a tag such as "en-GB" or "zh-CN".
	locale: () -> string,
	--- Asks for full screen, or for a window.
	set_fullscreen: (on: boolean) -> (),
	--- Whether the game last asked for full screen.
	fullscreen: () -> boolean,
	--- Opens the runtime's screen that lists, orders and switches the player's mods.
	show_mods: () -> (),
}

declare debug: {
	info: (...any) -> ...any,
	traceback: (...any) -> string,
	--- Stops the game after this tick, and opens the overlay on the caller's stack and locals. With no overlay it does nothing.
	pause: () -> (),
}

declare save: {
	--- A copy of a saved value, or the default.
	get: (key: string, default: any) -> any,
	--- Saves plain data at the end of this tick. Nil removes the key.
	set: (key: string, value: any) -> (),
	--- The saved keys, sorted.
	keys: () -> { string },
}

declare audio: {
	--- Plays a WAV, Ogg or MP3 file. Tests and headless runs are silent.
	play: (path: string, options: Sound?) -> Playback,
	--- Loops a file as the music, fading over from the one before. It goes on across scenes.
	music: (path: string, options: MusicOptions?) -> Playback,
	--- Fades the music out.
	stop_music: () -> (),
	--- Sets the overall loudness of effects and of music.
	set_volume: (volumes: Volumes) -> (),
}

export type Playback = {
	--- Stops the sound.
	stop: (self: Playback) -> (),
}

declare particles: {
	--- Throws out `count` particles at once.
	burst: (position: vector, options: Emitter?) -> (),
}

export type Test = {
	--- Loads a scene and runs its `init`s. No tick has run yet.
	load: (self: Test, scene: string, options: LoadOptions?) -> (),
	--- Runs one tick, or several.
	step: (self: Test, ticks: number?) -> (),
	--- Runs ticks for this many seconds of game time.
	seconds: (self: Test, seconds: number) -> (),
	--- Runs ticks until the function returns something, and returns that. It fails after the timeout, 60 s by default.
	wait_until: (self: Test, condition: () -> any, timeout: number?) -> any,
	--- Clicks through the camera at an entity's centre, and runs one tick. If another collider is in front, that one gets the click.
	click: (self: Test, entity: Entity, button: ("left" | "right" | "middle")?) -> (),
	--- Clicks at a screen point, and runs one tick.
	click_at: (self: Test, x: number, y: number, button: ("left" | "right" | "middle")?) -> (),
	--- Moves the pointer to a screen point, from the next tick on. `input.pointer_delta` sees the move.
	point_at: (self: Test, x: number, y: number) -> (),
	--- Turns the wheel in the next tick.
	wheel: (self: Test, notches: number) -> (),
	--- Presses a visible, enabled button, and runs until the script has seen it.
	press_button: (self: Test, text_or_id: string) -> (),
	--- Gives a checkbox, slider or text field a value, and runs until the script has seen it.
	change: (self: Test, text_or_id: string, value: boolean | number | string) -> (),
	--- Holds or releases a key, or a name bound in `game.ron`, from the next tick on.
	key: (self: Test, name: string, down: boolean) -> (),
	--- Whether any widget of the last tick contains the text.
	shows: (self: Test, text: string) -> boolean,
	--- The widgets of the last tick that have text, in reading order.
	widgets: (self: Test) -> { WidgetInfo },
	--- Asserts that two numbers or vectors are within a tolerance, 0.0001 by default.
	near: (self: Test, actual: any, expected: any, tolerance: number?) -> (),
}

--- Declares a test, in a file under `tests` whose name ends in `_test.lua`.
declare test: (name: string, body: (t: Test) -> ()) -> ()
