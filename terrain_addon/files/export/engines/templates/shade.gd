@tool
## Written by Karst. Godot's ambient light reaches everywhere, so props and water would glow in a
## dark cave. This dims it for those that see little sky.
extends Node

const CAVE_LIGHT := 0.03  # as in the ground's shader

## How much sky each mesh sees, from 0 to 1, by its node's name.
@export var sky := {}


func _ready() -> void:
	for node in get_parent().find_children("*", "MeshInstance3D", true, false):
		if sky.has(str(node.name)):
			node.mesh = dimmed(node.mesh, sky[str(node.name)])


## Returns a shared copy of a mesh that gets less ambient light, and as much from lamps.
static func dimmed(mesh: Mesh, share: float) -> Mesh:
	var key := "karst_sky_%d" % roundi(share * 100)
	if not mesh.has_meta(key):
		var shade := Image.create(1, 1, false, Image.FORMAT_L8)
		shade.fill(Color.WHITE * lerpf(CAVE_LIGHT, 1.0, share))
		var copy: Mesh = mesh.duplicate()
		for surface in copy.get_surface_count():
			var material := copy.surface_get_material(surface)
			material = material.duplicate() if material else StandardMaterial3D.new()
			if material is BaseMaterial3D:
				material.ao_enabled = true
				material.ao_texture = ImageTexture.create_from_image(shade)
			copy.surface_set_material(surface, material)
		mesh.set_meta(key, copy)
	return mesh.get_meta(key)
