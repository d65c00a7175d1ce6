# Does what a user does in the editor: adds a node to a tile, and saves the scene in Godot's own way.
extends SceneTree


func _initialize() -> void:
	var path := "res://world/Level.tscn"
	var level: Node = load(path).instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
	var chest := MeshInstance3D.new()
	chest.name = "Chest"
	chest.mesh = BoxMesh.new()
	level.get_child(0).add_child(chest)
	chest.owner = level
	var scene := PackedScene.new()
	var failed := scene.pack(level) != OK or ResourceSaver.save(scene, path) != OK
	level.free()
	quit(1 if failed else 0)
