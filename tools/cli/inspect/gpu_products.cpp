// The compute capability of each product.
#include "cli/words.hpp"
#include "gpu_names.hpp"

namespace cuguard::cli {
namespace {

struct product_line {
  int capability;
  const char* before;
  const char* models;
  const char* after = "";
};

// Variants such as Ti, SUPER and Laptop share the capability of their model, so they need no entry. A name
// that is listed several times is a generation, and stands for all of them. The GTX 860M was sold with two
// chips, so it is both too.
constexpr product_line product_lines[] = {
    {30, "", "K10 K520 Kepler"},
    {30, "GT ", "645M 650M 740 745M 750M 755M"},
    {30, "GTX ", "645 650 660 670 680 690 760 770"},
    {30, "GTX ", "660M 670MX 675MX 680M 680MX 760M 765M 770M 775M 780M 860M 870M 880M"},
    {30, "Quadro ", "K420 K600 K2000 K4000 K4200 K5000"},
    {30, "Quadro ", "K500M K1000M K1100M K2000M K2100M K3000M K3100M K4000M K4100M K5000M K5100M"},
    {35, "", "K20 K20c K20m K20X K20Xm K40 K40c K40m K6000 Kepler 825M 910M 920M"},
    {35, "GT ", "710 720 735M"},
    {35, "Quadro ", "K510M K610M K5200"},
    {35, "GTX ", "780 Titan"},
    {37, "", "K80 Kepler"},
    {50, "", "M10 Maxwell 830M 840M 845M 920MX 930M 930MX 940M 940MX 945M MX110 MX130"},
    {50, "GTX ", "745 750 850M 860M 950M 960M"},
    {50, "Quadro ", "K620 K620M K1200 K2200 K2200M M500M M520 M600M M620 M1000M M1200 M2000M"},
    {52, "", "M4 M6 M40 M60 Maxwell"},
    {52, "GTX ", "950 960 965M 970 970M 980 980M"},
    {52, "GTX Titan ", "X"},
    {52, "Quadro ", "M2000 M2200 M3000M M4000 M4000M M5000 M5000M M5500 M6000"},
    {53, "Jetson ", "Nano TX1"},
    {60, "", "P100 GP100 Pascal"},
    {61, "", "P4 P6 P40 Pascal MX150 MX230 MX250 MX330 MX350"},
    {61, "GT ", "1010 1030"},
    {61, "GTX ", "1050 1060 1070 1080"},
    {61, "Quadro ", "P400 P500 P520 P600 P620 P1000 P2000 P2200 P3000 P3200 P4000 P4200 P5000 P5200 P6000"},
    {61, "Titan ", "Xp"},
    {61, "Titan ", "X", " Pascal"},
    {62, "Jetson ", "TX2"},
    {70, "", "V100 V100S GV100 Volta"},
    {70, "Titan ", "V"},
    {72, "Jetson AGX ", "Xavier"},
    {72, "Jetson Xavier ", "NX"},
    {75, "", "T4 T4G T10 T400 T400E T500 T550 T600 T1000 T1200 T2000 MX450 MX550 Turing"},
    {75, "Quadro ", "T400 T500 T600 T1000 T1200 T2000"},
    {75, "RTX ", "T4 T10 T10x"},
    {75, "CMP ", "30HX 40HX 50HX"},
    {75, "GTX ", "1630 1650 1660"},
    {75, "RTX ", "2060 2070 2080"},
    {75, "Quadro RTX ", "3000 4000 5000 6000 8000"},
    {75, "Titan ", "RTX"},
    {80, "", "A100 A100D A100DX A100X A30 A30X A800 A800D A800DX AX800 PG506 PG509 Ampere"},
    {86, "CMP ", "70HX 90HX"},
    {86, "MX570 ", "A"},
    {86, "", "A2 A10 A10G A10M A16 A40 MX570 Ampere"},
    {86, "RTX ",
     "2050 3050 3060 3070 3080 3090 A400 A500 A1000 A2000 A3000 A4000 A4000H A4500 A5000 A5500 A6000"},
    {87, "Jetson AGX ", "Orin"},
    {87, "Jetson Orin ", "NX Nano"},
    {89, "", "L2 L4 L20 L40 L40G L40S Ada"},
    {89, "RTX 3050 ", "A"},
    {89, "RTX ", "4050 4060 4070 4080 4090"},
    {89, "RTX ", "500 1000 2000 2000E 3000 3500 4000 4500 5000 5880 6000", " Ada"},
    {90, "", "H100 H200 H800 H20 GH200 Hopper"},
    {90, "", "H100L H100XL H100XM H100XS H200X H800L H800XM H20X GH200L"},
    {100, "", "B100 B200 B200X GB200 Blackwell"},
    {103, "", "B300 B300X GB300 Blackwell"},
    {110, "Jetson AGX ", "Thor"},
    {110, "Jetson ", "T4000 T5000"},
    {120, "", "Blackwell"},
    {120, "RTX ", "5050 5060 5070 5080 5090 6000D"},
    {120, "RTX PRO ", "500 1000 2000 3000 4000 4500 5000 6000", " Blackwell"},
    {121, "", "GB10 Spark"},
};

/// The modules and superchips that join a GPU to an Arm processor.
bool comes_with_arm(const std::string& name) {
  return starts_with_any(name, {"Jetson", "GH200", "GB10", "GB200", "GB300", "Spark", "T4G"});
}

}  // namespace

const std::vector<named_gpu>& gpu_products() {
  static const std::vector<named_gpu> products = [] {
    std::vector<named_gpu> all;
    for (const product_line& line : product_lines) {
      for (const std::string& model : split(line.models, " ")) {
        const std::string name = line.before + model + line.after;
        all.push_back({name, line.capability, comes_with_arm(name)});
      }
    }
    return all;
  }();
  return products;
}

}  // namespace cuguard::cli
