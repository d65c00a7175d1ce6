@tool
## Written by Karst. A scene cannot name a mesh inside an imported file, so this hands the model's
## mesh to the MultiMesh. If the batch is solid, its instances share the model's triangles as a shape.
extends MultiMeshInstance3D

@export var model: PackedScene
@export var solid := false
## How much sky the instances see. Without it they would glow in a dark cave.
@export_range(0.0, 1.0) var sky := 1.0


func _ready() -> void:
	var source := model.instantiate()
	var found := source.find_children("*", "MeshInstance3D")
	var mesh: Mesh = (found[0] if found else source).mesh
	multimesh.mesh = preload("__TERRAIN___shade.gd").dimmed(mesh, sky) if sky < 1.0 else mesh
	source.free()
	if solid:
		_add_collider(mesh)


func _add_collider(mesh: Mesh) -> void:
	if not mesh.has_meta("karst_shape"):
		mesh.set_meta("karst_shape", mesh.create_trimesh_shape())
	var body := StaticBody3D.new()
	var numbers := multimesh.buffer
	for start in range(0, numbers.size(), 12):
		var columns: Array[Vector3] = []
		for at in range(start, start + 4):
			columns.append(Vector3(numbers[at], numbers[at + 4], numbers[at + 8]))
		var place := Transform3D(columns[0], columns[1], columns[2], columns[3])
		var shape_owner := body.create_shape_owner(body)
		body.shape_owner_set_transform(shape_owner, place)
		body.shape_owner_add_shape(shape_owner, mesh.get_meta("karst_shape"))
	add_child(body)
