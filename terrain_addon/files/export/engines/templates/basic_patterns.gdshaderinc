// The four basic patterns are noise in Blender too. Each multiplies the color and sets the tilt.
// `pixel` is the metres that a pixel covers, below which detail gives way to its mean.

struct Cell {
	float edge; // the distance to its centre, in cells
	vec3 values; // from 0 to 1
	vec3 outward; // from its centre, in metres
	float clearness; // 0 where it is too small to see
};

Cell cell_at(vec3 at, float size, float pixel) {
	Cell found = Cell(9.0, vec3(0.5), vec3(0.0), 1.0 - smoothstep(0.4, 1.2, pixel / size));
	vec3 home = floor(at / size);
	vec3 nearest = home;
	for (int index = 0; index < 27 && found.clearness > 0.0; index++) {
		vec3 cell = home + vec3(ivec3(index % 3, index / 3 % 3, index / 9) - 1);
		vec3 outward = at / size - cell - 0.5 - chances(cell);
		if (length(outward) < found.edge) {
			found.edge = length(outward);
			found.outward = outward * size;
			nearest = cell;
		}
	}
	found.edge = mix(0.52, found.edge, found.clearness);
	found.values += chances(nearest + 91.0) * found.clearness;
	return found;
}

#define BASIC(name) void name(vec3 at, float scale, float pixel, vec3 wide, vec3 near, inout vec3 color, out vec3 tilt)

BASIC(basic_grass) {
	vec3 tufts = fractal(at, scale / 9.0, 4, 0.95, pixel);
	vec3 tint = mix(vec3(0.66, 0.86, 0.75), vec3(1.7, 1.25, 1.5), ramp(0.6 * near.x + wide.x, 0.68, 0.98));
	tint = mix(tint, vec3(0.34, 0.46, 0.48), 0.8 * ramp(0.6 * near.z + wide.y, 0.84, 0.9));
	color *= tint * mix(0.55, 1.45, ramp(tufts.x, 0.33, 0.67));
	tilt = 2.0 * (tufts - 0.5);
}

BASIC(basic_rock) {
	vec3 grain = fractal(at, scale / 7.0, 5, 0.75, pixel);
	vec3 pushed = at + near * scale * 0.45;
	vec3 squashed = pushed * vec3(1.0, 1.0, 2.2) + grain * scale * 0.07;
	Cell buttress = cell_at(pushed * vec3(1.0, 1.0, 0.55), scale * 2.2, pixel);
	Cell block = cell_at(squashed, scale * 0.5, pixel);
	Cell chip = cell_at(squashed, scale * 0.11, pixel);
	float beds = fractal(pushed * vec3(0.05, 0.05, 1.0), scale * 2.0, 5, 0.8, pixel).x;
	vec3 tint = mix(vec3(0.7, 0.71, 0.74), vec3(1.35, 1.25, 1.08), ramp(beds, 0.38, 0.62));
	tint = mix(tint, vec3(0.5, 0.46, 0.34), 0.7 * ramp(near.y, 0.52, 0.66));
	vec3 facet = 1.6 * (mix(mix(buttress.values, block.values, 0.5), chip.values, 0.3) - 0.5);
	float hollow = mix(1.05, 0.5, ramp(0.5 * chip.edge + block.edge, 0.85, 1.35));
	color *= tint * (dot(facet, vec3(1.0 / 3.0)) + hollow) * mix(0.7, 1.3, ramp(grain.x, 0.32, 0.68));
	tilt = facet + 1.3 * (grain - 0.5);
}

BASIC(basic_soil) {
	vec3 grit = fractal(at, scale / 5.0, 5, 0.9, pixel);
	Cell stone = cell_at(at, scale / 14.0, pixel);
	float pebble = stone.clearness * ramp(stone.edge - 0.55 * stone.values.y, 0.06, 0.0);
	vec3 tint = mix(vec3(0.7, 0.68, 0.68), vec3(1.25, 1.25, 1.2), ramp(near.z, 0.35, 0.65));
	tint = mix(tint, vec3(1.0, 1.2, 1.45), pebble + 0.15 * (1.0 - stone.clearness));
	color *= tint * mix(0.65, 1.3, ramp(grit.x, 0.3, 0.7));
	tilt = stone.outward * pebble * 18.0 / scale + 1.5 * (grit - 0.5);
}

BASIC(basic_snow) {
	color *= mix(vec3(0.88, 0.92, 0.98), vec3(1.08, 1.06, 1.02), near.x);
	tilt = 0.7 * (fractal(at * vec3(1.0, 0.4, 1.0), scale / 2.0, 4, 0.55, pixel) - 0.5);
}

#define BASIC_PATTERN(n, name) name(place, scale_##n, pixel, wide, near, color, tilt); tilt *= bump_##n.x;
