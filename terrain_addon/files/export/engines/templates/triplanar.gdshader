// Written by Karst for this terrain's layers. It blends them as the node group in Blender does.
// Places and directions are Blender's, with Z up, so images lie as they do there.
// COLOR has the first four layers' shares among themselves, and CUSTOM0 and CUSTOM1 the others'.
// UV has the sky that a vertex sees, and its height in the strata.
shader_type spatial;

// A scale is the metres that one repeat covers. A bump's Y is negative for a DirectX normal map.
#define LAYER(n) \
	uniform vec3 color_##n : source_color = vec3(1.0); \
	uniform vec3 variation_##n = vec3(1.0); \
	uniform float scale_##n = 4.0; \
	uniform float roughness_##n = 1.0; \
	uniform vec2 bump_##n = vec2(1.0); \
	uniform float strata_##n = 0.0;

// The share of the ambient light that is left deep in a cave.
uniform float cave_light : hint_range(0.0, 1.0) = 0.03;
// How often the thin beds repeat for each repeat of the thick ones.
uniform float thin_beds = 1.0;
__UNIFORMS__

const float MEAN_SHADE = 0.4;
const mat3 TURN = mat3(vec3(0.36, 0.48, -0.8), vec3(-0.8, 0.6, 0.0), vec3(0.48, 0.64, 0.6));
const vec3 SHIFT = vec3(0.381, 0.617, 0.277);

varying vec3 place;
varying vec3 facing;
varying vec4 shares_0;
varying vec4 shares_1;
varying vec4 shares_2;
varying vec4 shares_3;

vec3 chances(vec3 cell) {
	uvec3 n = uvec3(ivec3(cell) + 1000000) * uvec3(73856093u, 19349663u, 83492791u);
	uint mixed = (n.x ^ n.y ^ n.z) * 747796405u;
	mixed = (mixed ^ (mixed >> 15u)) * 277803737u;
	return vec3(uvec3(mixed >> 22u, mixed >> 12u, mixed >> 2u) & uvec3(1023u)) / 1023.0 - 0.5;
}

// Three noises about 0.
vec3 noise(vec3 at) {
	vec3 cell = floor(at);
	vec3 t = smoothstep(0.0, 1.0, at - cell);
	vec3 sum = vec3(0.0);
	for (int corner = 0; corner < 8; corner++) {
		vec3 side = vec3(ivec3(corner & 1, (corner >> 1) & 1, corner >> 2));
		vec3 share = mix(1.0 - t, t, side);
		sum += chances(cell + side) * share.x * share.y * share.z;
	}
	return sum;
}

// Three noises about 0.5, with the spread of Blender's Noise Texture. Octaves under a pixel fade out.
vec3 fractal(vec3 at, float size, int octaves, float roughness, float pixel) {
	vec3 sum = vec3(0.0);
	float weight = 0.68 * (1.0 - roughness) / (1.0 - pow(roughness, float(octaves)));
	at *= 1.3 / size;
	for (int octave = 0; octave < octaves && pixel < size; octave++) {
		at = at * TURN;
		sum += noise(at) * weight * (1.0 - smoothstep(0.4, 1.0, pixel / size));
		at *= 2.0;
		size *= 0.5;
		weight *= roughness;
	}
	return 0.5 + sum;
}

// This pushes a place about, so that no two repeats of a pattern line up.
vec3 bent(vec3 at, float size) {
	vec3 phase = 2.0 * sin((at.zxy * 1.9 + at * 1.3) / size);
	return at + 0.055 * size * sin(at.yzx * (3.7 / size) + phase);
}

float ramp(float value, float low, float high) {
	return clamp((value - low) / (high - low), 0.0, 1.0);
}

__BASIC_PATTERNS__
// Each coordinate of a UV holds two bytes, and glTF has turned V over.
vec4 unpacked(vec2 uv) {
	vec2 whole = round(vec2(uv.x, 1.0 - uv.y) * 65535.0);
	vec2 high = floor(whole / 256.0);
	vec2 low = whole - 256.0 * high;
	return vec4(high.x, low.x, high.y, low.y) / 255.0;
}

// A picture's rows run downward here.
#define FLIP vec2(1.0, -1.0)
// The Compatibility renderer gives and takes colors as sRGB.
#define LINEAR(color) (OUTPUT_IS_SRGB ? pow(color, vec3(2.2)) : color)
#define SHARE(n) shares[n / 4][n % 4]

// A built-in pattern holds a shade, a height and a normal's X and Y. It is laid as Blender's box projection is.
#define BOX(map, at) (texture(map, vec2(at.y * signs.x, -at.z)) * sides.x + texture(map, vec2(-at.x * signs.y, -at.z)) * sides.y + texture(map, vec2(-at.y * signs.z, -at.x)) * sides.z)
#define BROAD(broad, map, near_scale, far_scale) \
	here = bent(place, 3.0 * near_scale) / near_scale; \
	there = bent(place, 3.0 * far_scale) / far_scale; \
	fine = BOX(map, here); \
	vec4 broad = BOX(map, there); \
	broad = vec4(fine.r * broad.r / (MEAN_SHADE * MEAN_SHADE), 0.5 * (fine.g + broad.g), 2.0 * (fine.ba + broad.ba - 1.0));
#define PATTERN(n, map, broad, broad_shade, broad_tilt) \
	here = bent(place, 8.0) / scale_##n; \
	fine = BOX(map, here); \
	height = fine.g + (broad.g - 0.5) * broad_tilt; \
	color *= mix(vec3(1.0), variation_##n, ramp(0.7 * near[n % 3] + wide[(n + 1) % 3] + 0.15 * height, 0.85, 1.1)); \
	color *= fine.r / MEAN_SHADE * mix(1.0, broad.r, broad_shade) * pow(mottle, min(3.0 * broad_shade, 1.0)); \
	fine.ba = fine.ba * 2.0 - 1.0 + broad.ba * broad_tilt; \
	tilt = (fine.b * across + fine.a * upward) * bump_##n.x;

// Two copies of an image take turns, each shifted anew where the other hides it.
#define PLACE_IMAGES(n, hide_repeats) \
	tint = 1.0 + (mottle - 1.0) * mix(vec3(1.0), vec3(3.6, 2.6, 2.2), hide_repeats); \
	here = place / scale_##n; \
	turn = hide_repeats * (5.0 * noise(here / 2.3).x + 60.0 * wide.x); \
	there = here + SHIFT * (2.0 * floor(turn / 2.0) + 1.0); \
	here += SHIFT * 2.0 * floor((turn + 1.0) / 2.0); \
	turn = ramp(1.0 - abs(mod(turn, 2.0) - 1.0), 0.35, 0.65);
// A cell is the corner and the size of the image's part of the texture, which may be an atlas.
#define TAP(n, map, cell, at, axes) textureGrad(map, (cell.xy + fract(at.axes) * cell.zw) * FLIP, step_x.axes * cell.zw / scale_##n, step_y.axes * cell.zw / scale_##n)
#define SIDE(n, map, cell, axes) mix(TAP(n, map, cell, here, axes), TAP(n, map, cell, there, axes), turn)
#define PROJECTED(n, map, cell) (SIDE(n, map, cell, yz) * sides.x + SIDE(n, map, cell, xz) * sides.y + SIDE(n, map, cell, xy) * sides.z)
#define LEAN(n, map, cell, axes) ((SIDE(n, map, cell, axes).rg * 2.0 - 1.0) * bump_##n)
#define COLOR_IMAGE(n, map, cell, planes) fine = PROJECTED(n, map, cell); color *= LINEAR(fine.planes) * tint;
#define ROUGHNESS_IMAGE(n, map, cell, planes) roughness *= PROJECTED(n, map, cell).planes;
#define HEIGHT_IMAGE(n, map, cell, planes) height = PROJECTED(n, map, cell).planes;
#define NORMAL_IMAGE(n, map, cell, planes) \
	tilt = vec3(0.0); \
	tilt.yz += LEAN(n, map, cell, yz) * sides.x; \
	tilt.xz += LEAN(n, map, cell, xz) * sides.y; \
	tilt.xy += LEAN(n, map, cell, xy) * sides.z;

#define STRATA(n) \
	fine = texture(strata_map, vec2(1.0 - UV.y, 0.5)); \
	turn = texture(strata_map, vec2((1.0 - UV.y) * thin_beds, 0.5)).a / MEAN_SHADE - 1.0; \
	turn *= mix(0.3, 1.6, ramp(near.z, 0.38, 0.6)); \
	fine.rb += vec2(fine.r * max(turn, -0.85), 0.6 * turn); \
	turn = strata_##n * ramp(abs(normal.z), 0.97, 0.75); \
	color *= mix(vec3(1.0), mix(vec3(1.0), variation_##n, fine.g) * fine.r / (MEAN_SHADE * 0.5 * (1.0 + variation_##n)), turn); \
	tilt.z += (fine.b * 2.0 - 1.0) * turn * bump_##n.x;

#define BEGIN(n) color = LINEAR(color_##n); roughness = roughness_##n; tilt = vec3(0.0); height = 0.5;
// A power narrows the band where two layers mix. Noise and the layers' heights make it ragged.
#define END(n, luck_axis) \
	weight = pow(SHARE(n), 4.0) * exp(dot(luck, luck_axis) + 8.0 * (height - 0.5)); \
	colors += vec4(color, 1.0) * weight; \
	finishes += vec4(tilt, roughness) * weight;

void vertex() {
	place = vec3(VERTEX.x, -VERTEX.z, VERTEX.y);
	facing = vec3(NORMAL.x, -NORMAL.z, NORMAL.y);
	shares_1 = vec4(0.0);
	shares_2 = vec4(0.0);
	shares_3 = vec4(0.0);
#ifdef MORE_LAYERS
	shares_1 = unpacked(CUSTOM0.xy);
	shares_2 = unpacked(CUSTOM0.zw);
	shares_3 = unpacked(CUSTOM1.xy);
#endif
	shares_0 = COLOR;
}

void fragment() {
	float rest = max(1.0 - dot(shares_1 + shares_2 + shares_3, vec4(1.0)), 0.0);
	mat4 shares = mat4(shares_0 * rest, shares_1, shares_2, shares_3);
	vec3 normal = normalize(facing);
	vec3 sides = normal * normal;
	sides *= sides * sides;
	sides /= sides.x + sides.y + sides.z;
	vec3 signs = sign(normal);
	vec3 across = vec3(-signs.y * sides.y, signs.x * sides.x - signs.z * sides.z, 0.0);
	vec3 upward = vec3(sides.z, 0.0, sides.x + sides.y);
	vec3 step_x = dFdx(place);
	vec3 step_y = dFdy(place);
	float pixel = 0.5 * (length(step_x) + length(step_y));
	vec3 wide = fractal(place, 160.0, 4, 0.7, pixel);
	vec3 near = fractal(place, 6.0, 6, 0.72, pixel);
	vec3 luck = 48.0 * (mix(wide, near, 0.75) - 0.5);
	float mottle = 0.8 + 0.4 * ramp(0.5 * near.y + wide.z, 0.5, 1.0);

	vec3 here, there, color, tint, tilt;
	vec4 fine;
	float turn, height, roughness, weight;
	vec4 colors = vec4(0.0);
	vec4 finishes = vec4(0.0);
	__BLENDS__

	ALBEDO = pow(colors.rgb / colors.a, vec3(OUTPUT_IS_SRGB ? 1.0 / 2.2 : 1.0));
	finishes /= colors.a;
	ROUGHNESS = finishes.a;
	SPECULAR = 0.2;
	AO = mix(cave_light, 1.0, UV.x);
	normal += finishes.xyz - normal * dot(finishes.xyz, normal);
	NORMAL = normalize((VIEW_MATRIX * MODEL_MATRIX * vec4(normal.x, normal.z, -normal.y, 0.0)).xyz);
}
