## Written by Karst: a player for trying the level. Click to look around, and Esc frees the mouse.
## W, A, S and D walk, Shift runs, Space jumps and L switches the lamp.
extends CharacterBody3D

@export var radius := 0.5
@export var height := 2.0
@export var step := 0.25
@export var speed := 5.0

var camera := Camera3D.new()
var lamp := SpotLight3D.new()


func _ready() -> void:
	var capsule := CapsuleShape3D.new()
	capsule.radius = radius
	capsule.height = height
	var holder := CollisionShape3D.new()
	holder.shape = capsule
	holder.position.y = height / 2
	add_child(holder)
	floor_snap_length = step
	camera.position.y = height * 0.9
	camera.far = 8000
	add_child(camera)
	camera.make_current()
	lamp.light_energy = 3
	lamp.spot_range = 40
	lamp.spot_angle_attenuation = 0.6
	camera.add_child(lamp)
	_add_daylight()


# A level that has no sun or sky yet would be black.
func _add_daylight() -> void:
	if get_tree().root.find_children("*", "DirectionalLight3D", true, false).is_empty():
		var sun := DirectionalLight3D.new()
		sun.top_level = true
		sun.rotation_degrees = Vector3(-50, -30, 0)
		sun.shadow_enabled = true
		sun.directional_shadow_max_distance = 300
		if not RenderingServer.get_rendering_device():
			sun.light_energy = 0.3  # The Compatibility renderer adds a sun with shadows in sRGB.
		add_child(sun)
	if get_tree().root.find_children("*", "WorldEnvironment", true, false).is_empty():
		camera.environment = Environment.new()
		camera.environment.background_mode = Environment.BG_SKY
		camera.environment.sky = Sky.new()
		camera.environment.sky.sky_material = ProceduralSkyMaterial.new()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_y(-event.relative.x * 0.003)
		camera.rotation.x = clampf(camera.rotation.x - event.relative.y * 0.003, -1.5, 1.5)
	elif event is InputEventKey and event.pressed and not event.echo and event.physical_keycode == KEY_L:
		lamp.visible = not lamp.visible


func _held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))


func _physics_process(delta: float) -> void:
	var wanted := Vector3(_held(KEY_D) - _held(KEY_A), 0, _held(KEY_S) - _held(KEY_W))
	var ahead := (global_basis * wanted).normalized() * speed * (1 + 2 * _held(KEY_SHIFT))
	velocity = Vector3(ahead.x, velocity.y - 9.8 * delta, ahead.z)
	if is_on_floor() and _held(KEY_SPACE):
		velocity.y = 4.5
	elif is_on_floor() and is_on_wall():
		_step_up(ahead.normalized() * radius)
	move_and_slide()


# This lifts the capsule onto a ledge no higher than a step, if there is a floor on top.
func _step_up(ahead: Vector3) -> void:
	var rise := Vector3.UP * step
	var raised := global_transform.translated(rise)
	if test_move(global_transform, rise) or test_move(raised, ahead):
		return
	var landing := KinematicCollision3D.new()
	if test_move(raised.translated(ahead), -rise, landing) and landing.get_angle() <= floor_max_angle:
		global_position += rise + ahead + landing.get_travel()
