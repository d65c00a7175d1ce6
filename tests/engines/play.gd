# Plays the level of scripts/full_level.py with the exported player, by holding W and turning.
extends SceneTree

var failures := 0


func expect(holds: bool, claim: String) -> void:
	if not holds:
		failures += 1
		printerr("FAILED: ", claim)


func with_y_up(points: Array) -> Array:
	return points.map(func(p): return Vector3(p[0], p[2], -p[1]))


func _initialize() -> void:
	var level: Node3D = load("res://world/Level.tscn").instantiate()
	root.add_child(level)
	await physics_frame
	await physics_frame
	var expected = JSON.parse_string(FileAccess.get_file_as_string("res://expected.json"))
	var way := with_y_up(expected.way)
	var trees := check_trees(level, with_y_up(expected.trees))
	expect(not level.get_node("Level_water").find_children("*", "MeshInstance3D").is_empty(), "there is water")
	expect(not level.get_node("Level_props").find_children("*", "StaticBody3D").is_empty(), "the hut is solid")
	for prop in level.get_node("Level_props").find_children("*", "MeshInstance3D"):
		var is_dimmed: bool = prop.mesh.surface_get_material(0).ao_enabled
		expect(is_dimmed == prop.name.begins_with("Lantern"), "%s is dark only in the cave" % prop.name)
	var walked: float = await walk(level.get_node("Level_player"), way)
	var path: int = await navigate(level.get_node("Level_navigation"), way)
	expect(trees > 0 and walked > 0 and path > 0, "no check was cut short by a script's error")
	print("%d trees, walked %d m, a baked path of %d points, %d failures" % [trees, walked, path, failures])
	quit(1 if failures else 0)


func check_trees(level: Node3D, wanted: Array) -> int:
	var count := 0
	var sum := Vector3.ZERO
	for batch in level.find_children("*", "MultiMeshInstance3D", true, false):
		var numbers: PackedFloat32Array = batch.multimesh.buffer
		expect(batch.multimesh.mesh.get_surface_count() == 2, "a tree has both of its materials")
		expect(batch.visibility_range_end > 100, "a tree has a range")
		# The walk goes in straight lines, and would not find its way around a tree.
		level.get_node("Level_player").add_collision_exception_with(batch.get_child(0))
		count += batch.multimesh.instance_count
		for start in range(0, numbers.size(), 12):
			sum += batch.to_global(Vector3(numbers[start + 3], numbers[start + 7], numbers[start + 11]))
	expect(count == wanted.size() and count > 0, "%d trees are Blender's %d" % [count, wanted.size()])
	expect(sum.distance_to(wanted.reduce(func(a, b): return a + b)) < 0.01 * count, "they stand as there")
	var ray := PhysicsRayQueryParameters3D.create(wanted[0] + Vector3(0.1, 30, 0.1), wanted[0])
	var hit := level.get_world_3d().direct_space_state.intersect_ray(ray)
	expect(hit.size() and hit.collider.get_parent() is MultiMeshInstance3D, "a tree is solid")
	return count


func walk(player: CharacterBody3D, way: Array) -> float:
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	var walked := 0.0
	for index in range(1, way.size()):
		var goal: Vector3 = way[index]
		var frames := 0
		while ((goal - player.position) * Vector3(1, 0, 1)).length() > 0.6 and frames < 300:
			player.look_at(Vector3(goal.x, player.position.y, goal.z))
			await physics_frame
			frames += 1
		if frames == 300 or absf(goal.y - player.position.y) > 2.0:
			expect(false, "the player stands at %s, not at %s" % [goal, player.position])
			break
		walked += goal.distance_to(way[index - 1])
	player.set_physics_process(false)
	return walked


func navigate(region: NavigationRegion3D, way: Array) -> int:
	var box := AABB(way[0], Vector3.ZERO)
	for point in way:
		box = box.expand(point)
	region.navigation_mesh.filter_baking_aabb = box.grow(8)
	region.bake_navigation_mesh(false)
	var query := NavigationPathQueryParameters3D.new()
	query.map = region.get_navigation_map()
	query.start_position = way[0]
	query.target_position = way[-1]
	query.path_search_max_polygons = 0 # By default a long search gives up.
	var result := NavigationPathQueryResult3D.new()
	var path := PackedVector3Array()
	for attempt in 100: # The server takes the new mesh over in a thread of its own.
		await physics_frame
		OS.delay_msec(20)
		NavigationServer3D.query_path(query, result)
		path = result.path
		if path.size():
			break
	expect(path.size() > 1 and path[-1].distance_to(way[-1]) < 2, "the baked path reaches the cave's end: %s" % path.slice(-1))
	return path.size()
